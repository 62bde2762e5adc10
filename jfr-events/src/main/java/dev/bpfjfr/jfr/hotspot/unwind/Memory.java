package dev.bpfjfr.jfr.hotspot.unwind;

import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The JVM's memory. No address can do harm. */
public interface Memory {
    int MAX_READ_BYTES = 1 << 20;

    /** A little-endian copy, or null if the range is not all mapped, or is longer than {@link #MAX_READ_BYTES}. */
    @Nullable
    ByteBuffer tryRead(long address, int length);

    /** As many bytes from each of the addresses, back to back. */
    @Nullable
    ByteBuffer tryGather(long[] addresses, int length);

    default ByteBuffer read(long address, long length) throws Refusal {
        ByteBuffer bytes = length < 0 || length > MAX_READ_BYTES ? null : tryRead(address, (int) length);
        if (bytes == null) {
            throw new Refusal("unmapped memory");
        }
        return bytes;
    }

    default long readWord(long address) throws Refusal {
        return read(address, Long.BYTES).getLong(0);
    }
}
