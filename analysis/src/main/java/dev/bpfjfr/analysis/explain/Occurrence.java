package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.protocol.catalog.CommonFields;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * An event that is to be explained.
 *
 * @param fields its own, as text
 * @param asWait what it says that the thread waited for, if it is one of the JVM's waits
 */
public record Occurrence(
        String type,
        long start,
        long end,
        @Nullable RecordedThread thread,
        Map<String, String> fields,
        Activity.@Nullable Waiting asWait)
        implements Interval {
    private static final Set<String> COMMON_FIELDS = Set.of(
            "startTime",
            "duration",
            CommonFields.KERNEL_STACK.name(),
            CommonFields.JAVA_STACK.name(),
            CommonFields.OS_THREAD_ID,
            CommonFields.OS_THREAD_NAME,
            CommonFields.PROCESS_ID);

    static Occurrence of(Event event) {
        Map<String, String> fields = new LinkedHashMap<>(event.fieldsAsText());
        fields.keySet().removeAll(COMMON_FIELDS);
        JvmWait wait = JvmWait.ofType(event.type());
        return new Occurrence(
                event.type(),
                event.start(),
                event.end(),
                event.thread(),
                fields,
                wait == null ? null : wait.activityOf(event));
    }
}
