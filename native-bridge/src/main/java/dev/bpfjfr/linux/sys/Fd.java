package dev.bpfjfr.linux.sys;

import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;

/** Owns one descriptor. Stop its users before closing; closing twice is harmless. */
public final class Fd implements Resource {
    private static final int AT_FDCWD = -100;
    private static final int O_CLOEXEC = 0x80000;
    private static final long NO_XDEV_NO_SYMLINKS = 0x1 | 0x4;

    private final AtomicInteger number;

    public Fd(long owned) {
        number = new AtomicInteger((int) owned);
    }

    /** Null if it cannot be opened. */
    public static @Nullable Fd openForReading(String path) {
        try (NativeMemory name = NativeMemory.cString(path)) {
            return orNull(openat2(AT_FDCWD, name.address(), 0, 0, 0));
        }
    }

    /** Opens an entry of this directory for reading. Null if that fails, or it is a symbolic link or a mount point. */
    public @Nullable Fd openChild(long name) {
        return orNull(openat2(number(), name, 0, 0, NO_XDEV_NO_SYMLINKS));
    }

    /** Returns a close-on-exec descriptor, or the negated errno. {@code path} is the address of a C string. */
    public static long openat2(int base, long path, int flags, int mode, long resolve) {
        try (NativeMemory how = NativeMemory.zeroed(24)) {
            how.bytes().putLong(0, flags | O_CLOEXEC).putLong(8, mode).putLong(16, resolve);
            return Syscall.OPENAT2.call(base, path, how.address(), 24, 0, 0);
        }
    }

    private static @Nullable Fd orNull(long result) {
        return result < 0 ? null : new Fd(result);
    }

    public int number() {
        return number.get();
    }

    public void writeAll(byte[] bytes) throws IOException {
        try (NativeMemory copy = NativeMemory.copyOf(bytes)) {
            for (long done = 0; done < bytes.length; ) {
                long result = Syscall.WRITE.call(number(), copy.address() + done, bytes.length - done);
                if (result < 0 && !Errno.EINTR.isIn(result)) {
                    throw new IOException("write gave " + Errno.of(result));
                }
                done += Math.max(0, result);
            }
        }
    }

    @Override
    public void close() {
        int owned = number.getAndSet(-1);
        // Never retried: Linux frees the number even on EINTR.
        if (owned >= 0) {
            Syscall.CLOSE.call(owned);
        }
    }
}
