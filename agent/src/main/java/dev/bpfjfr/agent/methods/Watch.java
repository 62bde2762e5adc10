package dev.bpfjfr.agent.methods;

import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.layout.Layout;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One {@code method=} at work.
 *
 * @param counterFields the name of each counter's field in the event
 */
record Watch(
        long threshold,
        DirectType<BpfjfrCallEvent> type,
        Layout layout,
        @Nullable ThreadCounters counters,
        List<String> counterFields) {}
