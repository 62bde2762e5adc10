package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.RecordedThread;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** An event that stays valid after its chunk has been let go. */
final class CopiedEvent implements Event {
    private record Value(
            @Nullable String text,
            @Nullable Long number,
            @Nullable RecordedThread thread,
            double share,
            boolean flag) {}

    private static final Value ABSENT = new Value(null, null, null, 0, false);

    private final String type;
    private final long start;
    private final long duration;
    private final @Nullable RecordedThread thread;
    private final @Nullable String stack;
    private final Map<String, Value> values = new LinkedHashMap<>();
    private final Map<String, String> fieldsAsText;

    CopiedEvent(Event event) {
        type = event.type();
        start = event.start();
        duration = event.duration();
        thread = event.thread();
        stack = event.stack();
        fieldsAsText = event.fieldsAsText();
        for (String field : event.fieldNames()) {
            values.put(
                    field,
                    new Value(
                            event.text(field),
                            event.number(field),
                            event.thread(field),
                            event.share(field),
                            event.flag(field)));
        }
    }

    @Override
    public String type() {
        return type;
    }

    @Override
    public long start() {
        return start;
    }

    @Override
    public long duration() {
        return duration;
    }

    @Override
    public @Nullable RecordedThread thread() {
        return thread;
    }

    @Override
    public @Nullable RecordedThread thread(String field) {
        return values.getOrDefault(field, ABSENT).thread;
    }

    @Override
    public @Nullable String stack() {
        return stack;
    }

    @Override
    public @Nullable String text(String field) {
        return values.getOrDefault(field, ABSENT).text;
    }

    @Override
    public @Nullable Long number(String field) {
        return values.getOrDefault(field, ABSENT).number;
    }

    @Override
    public double share(String field) {
        return values.getOrDefault(field, ABSENT).share;
    }

    @Override
    public boolean flag(String field) {
        return values.getOrDefault(field, ABSENT).flag;
    }

    @Override
    public Set<String> fieldNames() {
        return Collections.unmodifiableSet(values.keySet());
    }

    @Override
    public Map<String, String> fieldsAsText() {
        return Collections.unmodifiableMap(fieldsAsText);
    }
}
