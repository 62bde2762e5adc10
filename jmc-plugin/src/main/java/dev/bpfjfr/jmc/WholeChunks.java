package dev.bpfjfr.jmc;

import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.util.function.LongConsumer;
import org.jspecify.annotations.Nullable;

/** Follows a recording's chunk headers as JMC reads it, because JMC drops a broken last chunk without a word. */
final class WholeChunks extends InputStream {
    private static final int MAGIC = 0x464c5200;
    private static final int HEADER_BYTES = 16;
    private static final int LARGEST_READ = 1 << 20;

    private final InputStream in;
    private final LongConsumer onRead;
    private ByteBuffer header = ByteBuffer.allocate(0);
    private long leftInBody;
    private long position;
    private int chunks;
    private @Nullable String fault;

    /** @param onRead is told how many bytes have been read so far */
    WholeChunks(InputStream in, LongConsumer onRead) {
        this.in = in;
        this.onRead = onRead;
    }

    /** How many were read to their end. */
    int chunks() {
        return chunks;
    }

    /** Why the reading stopped early, or null if it did not. */
    @Nullable
    String fault() {
        return fault;
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        try {
            if (fault != null || (!header.hasRemaining() && leftInBody == 0 && !readHeader())) {
                return -1;
            } else if (header.hasRemaining()) {
                int count = Math.min(length, header.remaining());
                header.get(into, offset, count);
                return count;
            }
            return readBody(into, offset, length);
        } catch (EOFException e) {
            fault = "it is truncated";
        } catch (IOException e) {
            fault = "it is damaged (" + e.getMessage() + ")";
        }
        return -1;
    }

    private boolean readHeader() throws IOException {
        ByteBuffer next = ByteBuffer.wrap(in.readNBytes(HEADER_BYTES));
        if (next.limit() == 0) {
            return false;
        } else if (next.limit() >= Integer.BYTES ? next.getInt(0) != MAGIC : next.get(0) != 'F') {
            fault = chunks == 0 ? "it is not a recording" : "it goes on with bytes that are no chunk";
        } else if (next.limit() < HEADER_BYTES) {
            throw new EOFException();
        } else if (next.getShort(4) == 0) {
            fault = "it is in the format of JDK 8, on which bpfjfr does not run";
        } else if (next.getLong(8) <= HEADER_BYTES || next.getLong(8) > Integer.MAX_VALUE) {
            fault = "it is damaged (a chunk claims " + next.getLong(8) + " bytes)";
        } else {
            header = next;
            leftInBody = next.getLong(8) - HEADER_BYTES;
        }
        return fault == null;
    }

    private int readBody(byte[] into, int offset, int length) throws IOException {
        int count = in.read(into, offset, (int) Math.min(Math.min(length, LARGEST_READ), leftInBody));
        if (count < 0) {
            throw new EOFException();
        }
        leftInBody -= count;
        position += count;
        if (leftInBody == 0) {
            chunks++;
        }
        onRead.accept(position);
        return count;
    }
}
