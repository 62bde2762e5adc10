package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.Map;

/** Writes {@code kernel.Omitted}. Each event lasts for the period whose total it holds. */
final class OmittedWriter {
    private final Output output;
    private final KernelStacks stacks;
    private final int jvmPid;
    private long start;
    private long end = KernelClock.now();

    OmittedWriter(KernelStacks stacks, FeatureContext context) {
        this.stacks = stacks;
        output = context.output(OmittedEvent.LAYOUT);
        jvmPid = context.tracee().localPid();
    }

    /** What is written from now on is of the period that ends now. */
    void endPeriod() {
        start = end;
        end = KernelClock.now();
    }

    /** For events that are no stalls. */
    void write(Output omitted, long count) {
        if (count > 0 && omitted.isEnabled()) {
            output.emit(start, end - start, newRecord(omitted.layout().name(), count));
        }
    }

    void write(OmittedStalls.Total total) throws BpfException {
        Stall first = total.first;
        Map<Field, Object> payload = first.payload();
        RecordWriter record = newRecord(first.cause().type(), total.count)
                .set(OmittedEvent.STALL_TIME, total.nanos)
                .set(CommonFields.KERNEL_STACK, stacks.text(first.kernelStack()))
                .set(Fields.SYSCALL, (String) payload.get(Fields.SYSCALL))
                .set(Fields.CAUSE, (String) payload.get(Fields.CAUSE))
                .set(Fields.DETAIL, (String) payload.get(Fields.DETAIL))
                .set(Fields.TIMED_OUT, Boolean.TRUE.equals(payload.get(Fields.TIMED_OUT)))
                .set(Fields.IDLE, Boolean.TRUE.equals(payload.get(Fields.IDLE)));
        if (first.cause() == StallCause.RUN_QUEUE) {
            record.set(Fields.CPU_IDLE_TIME, total.cpuIdleNanos);
        }
        if (total.sharesSubject) {
            record.set(OmittedEvent.SUBJECT, (String) payload.get(first.cause().subject()));
        }
        if (total.sharesSubject && payload.containsKey(Fields.CULPRIT_NAME)) {
            record.set(Fields.CULPRIT_TIME, total.culpritNanos)
                    .set(Fields.SEVERAL_CULPRITS, total.hasSeveralCulprits())
                    .set(
                            OmittedEvent.OWN_CULPRIT,
                            payload.get(Fields.CULPRIT_PID) instanceof Long pid && pid == jvmPid);
            for (Field field : OmittedEvent.OF_CULPRIT) {
                if (payload.containsKey(field)) {
                    StallWriter.set(record, field, payload.get(field));
                }
            }
        }
        output.emit(start, end - start, record);
    }

    private RecordWriter newRecord(String type, long count) {
        return output.newRecord().set(OmittedEvent.TYPE, type).set(OmittedEvent.COUNT, count);
    }
}
