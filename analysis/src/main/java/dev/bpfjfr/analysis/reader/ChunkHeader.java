package dev.bpfjfr.analysis.reader;

import java.nio.ByteBuffer;

/**
 * The first bytes of a chunk. Positions count from its start.
 *
 * @param startNanos since the epoch. It tells a chunk from a second copy of it
 */
record ChunkHeader(
        long size,
        long lastCheckpoint,
        long metadata,
        long startNanos,
        long durationNanos,
        long startTicks,
        double ticksPerNano,
        boolean finished) {
    static final int BYTES = 68;
    static final int STATE_AT = 64;
    static final byte FINISHED = 0;

    private static final int MAGIC = 0x464c5200;

    static ChunkHeader of(ByteBuffer bytes) {
        return new ChunkHeader(
                bytes.getLong(8),
                bytes.getLong(16),
                bytes.getLong(24),
                bytes.getLong(32),
                bytes.getLong(40),
                bytes.getLong(48),
                bytes.getLong(56) / 1e9,
                bytes.get(STATE_AT) == FINISHED);
    }

    /** Whether these bytes, of which there is at least one, can be the start of a chunk. */
    static boolean beginsWithMagic(ByteBuffer bytes) {
        return bytes.limit() >= Integer.BYTES ? bytes.getInt(0) == MAGIC : bytes.get(0) == 'F';
    }

    static boolean isOfJdk8(ByteBuffer bytes) {
        return bytes.limit() >= 6 && bytes.getShort(4) == 0;
    }

    /** Until its first flush a chunk has no metadata, without which no event can be parsed. */
    boolean isFlushed() {
        return metadata != 0;
    }

    long toEpochNanos(long ticks) {
        return startNanos + (long) ((ticks - startTicks) / ticksPerNano);
    }

    long toNanos(long ticks) {
        return ticksPerNano == 1 ? ticks : Math.round(ticks * (1 / ticksPerNano));
    }
}
