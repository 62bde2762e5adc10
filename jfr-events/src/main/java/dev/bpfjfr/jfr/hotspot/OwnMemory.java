package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.sun.jna.Pointer;
import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** This process's memory, through process_vm_readv(2). One thread at a time may use it. */
final class OwnMemory implements Memory {
    /** The kernel's {@code UIO_MAXIOV}. */
    private static final int MAX_RANGES = 1024;

    private static final int IOVEC_BYTES = 2 * Long.BYTES;
    private static final int DATA_AT = (1 + MAX_RANGES) * IOVEC_BYTES;

    private final long pid = ProcessHandle.current().pid();

    /** The {@code struct iovec}s, then the bytes that are read. Pages that are never written take no memory. */
    private final com.sun.jna.Memory scratch = new com.sun.jna.Memory(DATA_AT + MAX_READ_BYTES);

    private final ByteBuffer bytes = scratch.getByteBuffer(0, scratch.size()).order(LITTLE_ENDIAN);

    @Override
    public @Nullable ByteBuffer tryRead(long address, int length) {
        return tryGather(new long[] {address}, length);
    }

    @Override
    public @Nullable ByteBuffer tryGather(long[] addresses, int length) {
        long total = (long) addresses.length * length;
        if (addresses.length > MAX_RANGES || total < 0 || total > MAX_READ_BYTES) {
            return null;
        }
        long start = Pointer.nativeValue(scratch);
        bytes.putLong(0, start + DATA_AT).putLong(Long.BYTES, total);
        for (int i = 1; i <= addresses.length; i++) {
            bytes.putLong(i * IOVEC_BYTES, addresses[i - 1]).putLong(i * IOVEC_BYTES + Long.BYTES, length);
        }
        if (OwnProcess.syscall(OwnProcess.PROCESS_VM_READV, pid, start, 1, start + IOVEC_BYTES, addresses.length, 0)
                != total) {
            return null;
        }
        return ByteBuffer.allocate((int) total)
                .put(0, bytes, DATA_AT, (int) total)
                .order(LITTLE_ENDIAN);
    }
}
