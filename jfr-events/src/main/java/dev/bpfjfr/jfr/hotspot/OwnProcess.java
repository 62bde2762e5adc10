package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads this process's memory with process_vm_readv(2), so that a stale pointer gives an error instead of a crash. */
final class OwnProcess {
    private static final long GETTID = Platform.isARM() ? 178 : 186;
    private static final long PRCTL = Platform.isARM() ? 167 : 157;
    private static final long PR_SET_NAME = 15;
    private static final long PR_GET_NAME = 16;
    private static final int NAME_BYTES = 16;
    private static final long TGKILL = Platform.isARM() ? 131 : 234;
    private static final long GET_ROBUST_LIST = Platform.isARM() ? 100 : 274;
    static final long PROCESS_VM_READV = Platform.isARM() ? 270 : 310;

    static {
        Native.register(OwnProcess.class, NativeLibrary.getProcess());
    }

    private final long pid = ProcessHandle.current().pid();

    /** Holds two {@code struct iovec}s, then the word that is read. It is never freed. */
    private final long scratch = Native.malloc(5L * Long.BYTES);

    private final ByteBuffer words =
            new Pointer(scratch).getByteBuffer(0, 5L * Long.BYTES).order(LITTLE_ENDIAN);

    static native long syscall(long number, long a, long b, long c, long d, long e, long f);

    static int currentTid() {
        return (int) syscall(GETTID, 0, 0, 0, 0, 0, 0);
    }

    /** Gives the current OS thread another name while an action runs. */
    static void renameDuring(String name, Runnable action) {
        long original = Native.malloc(2L * NAME_BYTES);
        boolean renamed = original != 0 && syscall(PRCTL, PR_GET_NAME, original, 0, 0, 0, 0) == 0;
        try {
            if (renamed) {
                new Pointer(original).setString(NAME_BYTES, name);
                syscall(PRCTL, PR_SET_NAME, original + NAME_BYTES, 0, 0, 0, 0);
            }
            action.run();
        } finally {
            if (renamed) {
                syscall(PRCTL, PR_SET_NAME, original, 0, 0, 0, 0);
            }
            Native.free(original);
        }
    }

    /** The word at {@code address}, or 0 if it is not mapped. */
    synchronized long word(long address) {
        return copy(address, scratch + 32, Long.BYTES) ? words.getLong(32) : 0;
    }

    /** The words from {@code address} on, or null if they are not all mapped. */
    synchronized long @Nullable [] words(long address, int count) {
        long bytes = (long) count * Long.BYTES;
        long buffer = Native.malloc(bytes);
        try {
            return buffer != 0 && copy(address, buffer, bytes) ? new Pointer(buffer).getLongArray(0, count) : null;
        } finally {
            Native.free(buffer);
        }
    }

    private boolean copy(long from, long to, long bytes) {
        words.putLong(0, to).putLong(8, bytes).putLong(16, from).putLong(24, bytes);
        return syscall(PROCESS_VM_READV, pid, scratch, 1, scratch + 16, 1, 0) == bytes;
    }

    /**
     * The address of a thread's robust futex list, which glibc keeps inside {@code struct pthread}. 0 if the thread has
     * exited.
     */
    synchronized long robustList(int tid) {
        return syscall(GET_ROBUST_LIST, tid, scratch, scratch + 8, 0, 0, 0) == 0 ? words.getLong(0) : 0;
    }

    /** Whether {@code tid} is one of this process's threads now. */
    boolean hasThread(int tid) {
        // Signal 0 is not delivered; it only checks that the thread exists.
        return syscall(TGKILL, pid, tid, 0, 0, 0, 0) == 0;
    }
}
