package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.OsThread;
import java.nio.LongBuffer;
import java.util.Map;

/**
 * One stall, or one piece of it. Instants are on the kernel's clock.
 *
 * @param earlierNanos how long the stall had lasted at {@code start}
 * @param stackCopy the id of the copy of its Java stack, or 0
 * @param stackValidFrom from here to {@code stackValidUntil}, the thread's Java stack was that of the stall
 * @param kernelStack return addresses, innermost first
 * @param payload a String, Long or Boolean for each of the cause's own fields that is known
 */
record Stall(
        StallCause cause,
        OsThread thread,
        long start,
        long end,
        long earlierNanos,
        boolean inProgress,
        long stackCopy,
        long stackValidFrom,
        long stackValidUntil,
        LongBuffer kernelStack,
        Map<Field, Object> payload) {
    long nanos() {
        return end - start;
    }

    /** The same stall from a later instant on, with the payload of that piece. */
    Stall from(long later, Map<Field, Object> rest) {
        return new Stall(
                cause,
                thread,
                later,
                end,
                earlierNanos + later - start,
                inProgress,
                stackCopy,
                stackValidFrom,
                stackValidUntil,
                kernelStack,
                rest);
    }

    Stall withCause(StallCause other, Map<Field, Object> otherPayload) {
        return new Stall(
                other,
                thread,
                start,
                end,
                earlierNanos,
                inProgress,
                stackCopy,
                stackValidFrom,
                stackValidUntil,
                kernelStack,
                otherPayload);
    }
}
