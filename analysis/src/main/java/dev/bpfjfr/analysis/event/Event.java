package dev.bpfjfr.analysis.event;

import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.layout.Field;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One event, which is valid only during the call that is given it. A value is null if it is absent, or if the release
 * that made the recording lacked the field.
 */
public interface Event extends Interval {
    /** The field of a {@code jdk.ActiveSetting} that names the event type, as in JMC. */
    String SETTING_FOR = "settingFor";

    String type();

    /** In nanoseconds; 0 for an instant. */
    long duration();

    /** The event's thread, or failing that what the kernel knew of it. */
    @Nullable
    RecordedThread thread();

    /** The thread that a field refers to. */
    @Nullable
    RecordedThread thread(String field);

    /** JFR's own stack trace, in the format of {@code javaStack}. */
    @Nullable
    String stack();

    /** A text field, or the name of the class, thread or event type that a field refers to. */
    @Nullable
    String text(String field);

    /** A time interval is in nanoseconds, and a point in time in nanoseconds since the epoch. */
    @Nullable
    Long number(String field);

    /** A percentage, as a share of 1; 0 if it is absent. */
    double share(String field);

    boolean flag(String field);

    Set<String> fieldNames();

    /** The fields that can be shown on one line, in order. */
    Map<String, String> fieldsAsText();

    /**
     * As {@link #stack}, for a caller that will need few of those it is given, since a stack's text is many times its size in
     * the recording. Events with the same stack often share the supplier. The text may be empty.
     */
    default @Nullable Supplier<String> deferredStack() {
        String stack = stack();
        return stack == null ? null : () -> stack;
    }

    @Override
    default long end() {
        return start() + duration();
    }

    default @Nullable String text(Field field) {
        return text(field.name());
    }

    default @Nullable Long number(Field field) {
        return number(field.name());
    }

    default boolean flag(Field field) {
        return flag(field.name());
    }

    default long numberOr(String field, long otherwise) {
        return Objects.requireNonNullElse(number(field), otherwise);
    }

    default long numberOr(Field field, long otherwise) {
        return numberOr(field.name(), otherwise);
    }
}
