package dev.bpfjfr.linux.sys;

import dev.bpfjfr.linux.Resource;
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

    @Override
    public void close() {
        int owned = number.getAndSet(-1);
        // Never retried: Linux frees the number even on EINTR.
        if (owned >= 0) {
            Syscall.CLOSE.call(owned);
        }
    }
}
