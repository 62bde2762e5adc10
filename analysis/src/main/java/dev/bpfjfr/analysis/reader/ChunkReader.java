package dev.bpfjfr.analysis.reader;

import java.io.ByteArrayInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.SequenceInputStream;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Enumeration;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Splits a recording into its chunks, and notices a broken last one, which JMC would drop without a word. */
final class ChunkReader {
    private static final int MAGIC = 0x464c5200;
    private static final int HEADER_BYTES = 16;
    private static final int SIZE_AT = 8;
    private static final int START_TIME_AT = 32;
    private static final int BLOCK_BYTES = 1 << 20;

    /** @param startNanos tells a chunk from a second copy of it */
    record Chunk(long startNanos, InputStream bytes) {}

    private final InputStream in;
    private final LongConsumer onRead;
    private long position;
    private int chunks;
    private @Nullable String fault;

    /** @param onRead is given the number of bytes that have been read so far */
    ChunkReader(InputStream in, LongConsumer onRead) {
        this.in = in;
        this.onRead = onRead;
    }

    /** How many were whole. */
    int chunks() {
        return chunks;
    }

    /** Why the reading stopped early, or null if it did not. */
    @Nullable
    String fault() {
        return fault;
    }

    /** Null at the end of the recording, or at a fault. */
    @Nullable
    Chunk next() {
        try {
            byte[] header = in.readNBytes(HEADER_BYTES);
            fault = header.length == 0 ? null : check(ByteBuffer.wrap(header));
            return header.length == 0 || fault != null ? null : readBody(header);
        } catch (EOFException e) {
            fault = "it is truncated";
        } catch (IOException e) {
            fault = "it is damaged (" + e.getMessage() + ")";
        }
        return null;
    }

    private @Nullable String check(ByteBuffer header) throws EOFException {
        if (header.limit() >= Integer.BYTES ? header.getInt(0) != MAGIC : header.get(0) != 'F') {
            return chunks == 0 ? "it is not a recording" : "it goes on with bytes that are no chunk";
        } else if (header.limit() < HEADER_BYTES) {
            throw new EOFException();
        } else if (header.getShort(4) == 0) {
            return "it is in the format of JDK 8, on which bpfjfr does not run";
        } else if (header.getLong(SIZE_AT) < START_TIME_AT + Long.BYTES
                || header.getLong(SIZE_AT) > Integer.MAX_VALUE) {
            return "it is damaged (a chunk claims " + header.getLong(SIZE_AT) + " bytes)";
        }
        return null;
    }

    /** In blocks, so that a false size allocates no more than the file holds, and each is garbage once JMC has copied it. */
    @SuppressWarnings("JdkObsolete") // SequenceInputStream takes an Enumeration.
    private Chunk readBody(byte[] header) throws IOException {
        Deque<byte[]> blocks = new ArrayDeque<>();
        for (long left = ByteBuffer.wrap(header).getLong(SIZE_AT) - HEADER_BYTES; left > 0; left -= BLOCK_BYTES) {
            byte[] block = new byte[(int) Math.min(left, BLOCK_BYTES)];
            if (in.readNBytes(block, 0, block.length) < block.length) {
                throw new EOFException();
            }
            blocks.add(block);
            position += block.length;
            onRead.accept(position);
        }
        chunks++;
        long startNanos = ByteBuffer.wrap(blocks.element()).getLong(START_TIME_AT - HEADER_BYTES);
        blocks.push(header);
        return new Chunk(startNanos, new SequenceInputStream(new Enumeration<>() {
            @Override
            public boolean hasMoreElements() {
                return !blocks.isEmpty();
            }

            @Override
            public InputStream nextElement() {
                return new ByteArrayInputStream(blocks.remove());
            }
        }));
    }
}
