package dev.bpfjfr.protocol.messages;

import dev.bpfjfr.protocol.layout.OsThread;
import java.nio.ByteBuffer;

/**
 * A stall whose record still lacks its Java stack. Instants are nanoseconds on the host's CLOCK_MONOTONIC.
 *
 * @param stackCopy the id of the copy of its stack, or 0
 * @param stackValidFrom from here to {@code stackValidUntil}, the thread's Java stack was that of the stall
 * @param fields the record, from index 0 to the limit. It is valid only during the call that is given it
 */
public record StallRecord(
        long start,
        long duration,
        OsThread thread,
        boolean inProgress,
        long stackCopy,
        long stackValidFrom,
        long stackValidUntil,
        ByteBuffer fields) {}
