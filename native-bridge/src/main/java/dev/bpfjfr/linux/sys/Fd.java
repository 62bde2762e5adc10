package dev.bpfjfr.linux.sys;

import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import java.io.IOException;
import java.util.concurrent.atomic.AtomicInteger;

/** Owns one descriptor. Stop its users before closing; closing twice is harmless. */
public final class Fd implements Resource {
    private final AtomicInteger number;

    public Fd(long owned) {
        number = new AtomicInteger((int) owned);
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
