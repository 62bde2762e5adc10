package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@code method=} that is in effect.
 *
 * @param counterFields each counter's field in the event
 */
record TimedMethod(
        long threshold,
        DirectType<BpfjfrCallEvent> type,
        Layout layout,
        @Nullable ThreadCounters counters,
        List<Field> counterFields) {}
