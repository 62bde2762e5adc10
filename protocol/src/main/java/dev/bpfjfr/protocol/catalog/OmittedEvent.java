package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.List;

/** {@code kernel.Omitted}: the total of similar events that the throttle left out of a period. */
public final class OmittedEvent {
    public static final Field TYPE =
            Field.text("omittedType", "Omitted Type", "The type that the events would have had");
    public static final Field COUNT = WaitEvents.COUNT;
    public static final Field STALL_TIME = Field.number(
            "stallTime", "Stall Time", "The sum of their durations, if they were stalls", Unit.NANOSECONDS);
    public static final Field SUBJECT = Field.text(
            "subject", "Subject", "Their culprit, cgroup, path, target or kind. Absent if they had none, or several");
    public static final Field OWN_CULPRIT =
            Field.flag("ownCulprit", "Own Culprit", "The culprit stands for this JVM's threads");

    /** These have the same meaning as in a stall, and are set only along with the subject. */
    public static final List<Field> OF_CULPRIT =
            List.of(Fields.CULPRIT_PID, Fields.CULPRIT_HOST_PID, Fields.CULPRIT_CGROUP);

    public static final Layout LAYOUT = KernelEvents.type(
                    "Omitted", "Omitted Events", "The total of similar events that the throttle left out", "Stalls")
            .add(TYPE, COUNT, STALL_TIME, SUBJECT, Fields.SYSCALL, Fields.IDLE)
            .add(Fields.CAUSE, Fields.DETAIL, Fields.TIMED_OUT)
            .add(OF_CULPRIT)
            .add(Fields.SEVERAL_CULPRITS, Fields.CULPRIT_TIME, OWN_CULPRIT, Fields.CPU_IDLE_TIME)
            .add(CommonFields.KERNEL_STACK.describedAs("That of the first of them"))
            .build(false);

    private OmittedEvent() {}
}
