package dev.bpfjfr.collector.stalls;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.layout.Unit;
import dev.bpfjfr.protocol.messages.StallRecord;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.EnumMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Turns stalls into the records of their event types. */
final class StallWriter {
    /** An event starts this much late, since JMC 9.1 can drop or double one that starts just as another ends. */
    static final long START_OFFSET_NANOS = 1;

    /** A cgroup over memory.high makes its threads sleep here, after reclaim has failed. */
    private static final String OVER_HIGH = "mem_cgroup_handle_over_high";

    private final Map<StallCause, Output> outputs = new EnumMap<>(StallCause.class);
    private final Map<StallCause, RecordWriter> records = new EnumMap<>(StallCause.class);
    private final KernelStacks stacks;

    StallWriter(Duration threshold, KernelStacks stacks, FeatureContext context) {
        this.stacks = stacks;
        for (StallCause cause : StallCause.values()) {
            outputs.put(cause, context.output(cause.layout().withThreshold(threshold.toNanos())));
            records.put(cause, output(cause).newRecord());
        }
    }

    Output output(StallCause cause) {
        return requireNonNull(outputs.get(cause));
    }

    /** The stall, or if its kernel stack shows that it was one, the reclaim. */
    Stall withTrueCause(Stall stall) throws BpfException {
        String kernelStack = stacks.text(stall.kernelStack());
        return stall.payload().containsKey(Fields.SLEEP_COUNT) && kernelStack != null && kernelStack.contains(OVER_HIGH)
                ? stall.withCause(StallCause.RECLAIM, Map.of(Fields.RECLAIM_KIND, "cgroup over memory.high"))
                : stall;
    }

    /** Returns the size of its record. */
    int write(Stall stall) throws BpfException {
        long start = stall.start() + START_OFFSET_NANOS;
        long duration = stall.end() - start;
        RecordWriter record = requireNonNull(records.get(stall.cause()))
                .clear()
                .set(CommonFields.KERNEL_STACK, stacks.text(stall.kernelStack()))
                .set(Fields.IN_PROGRESS, stall.inProgress())
                .set(Fields.EARLIER_TIME, stall.earlierNanos());
        stall.payload()
                .forEach((field, value) -> set(
                        record,
                        field,
                        value instanceof Long part && field.unit() == Unit.NANOSECONDS && part > duration
                                ? duration
                                : value));
        ByteBuffer bytes = record.finish();
        output(stall.cause())
                .emit(new StallRecord(
                        start,
                        duration,
                        stall.thread(),
                        stall.inProgress(),
                        stall.stackCopy(),
                        stall.stackValidFrom(),
                        stall.stackValidUntil(),
                        bytes));
        return bytes.limit();
    }

    /** Sets a field to a value of {@link Stall#payload}. */
    static void set(RecordWriter record, Field field, @Nullable Object value) {
        if (value instanceof Long number) {
            record.set(field, number);
        } else if (value instanceof Boolean flag) {
            record.set(field, flag);
        } else {
            record.set(field, (String) value);
        }
    }
}
