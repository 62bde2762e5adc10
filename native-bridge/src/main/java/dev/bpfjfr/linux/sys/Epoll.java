package dev.bpfjfr.linux.sys;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;

/**
 * Waits until any of several ring buffers has data. It does not report which, because checking a mapped ring is
 * cheaper. It is edge-triggered, so that a descriptor that stays ready cannot cause a busy loop.
 */
public final class Epoll implements Resource {
    private static final int CLOEXEC = 0x80000;
    private static final int NONBLOCK = 0x800;
    private static final int CTL_ADD = 1;
    private static final int IN_EDGE_TRIGGERED = 1 | 1 << 31;
    private static final int EVENT_SIZE = 16;
    private static final int MAX_EVENTS = 256;

    private final Resources resources;
    private final Fd epoll;
    private final Fd wakeup;
    private final NativeMemory events;
    private final NativeMemory one;
    private boolean closed;

    public Epoll() throws BpfException {
        try (Resources opened = new Resources()) {
            epoll = opened.own(new Fd(check(Syscall.EPOLL_CREATE1.call(CLOEXEC))));
            wakeup = opened.own(new Fd(check(Syscall.EVENTFD2.call(0, CLOEXEC | NONBLOCK, 0))));
            events = opened.own(NativeMemory.zeroed(EVENT_SIZE * MAX_EVENTS));
            one = opened.own(NativeMemory.zeroed(Long.BYTES));
            one.bytes().putLong(0, 1);
            watch(wakeup.number());
            resources = opened.transfer();
        }
    }

    /** Watches a descriptor until it is closed. */
    public void watch(int fd) throws BpfException {
        try (NativeMemory event = NativeMemory.zeroed(EVENT_SIZE)) {
            event.bytes().putInt(0, IN_EDGE_TRIGGERED);
            check(Syscall.EPOLL_CTL.call(epoll.number(), CTL_ADD, fd, event.address(), 0, 0));
        }
    }

    /** May return early, for example on a signal. A negative timeout waits forever. */
    public void await(int timeoutMillis) {
        long result = Syscall.EPOLL_PWAIT.call(epoll.number(), events.address(), MAX_EVENTS, timeoutMillis, 0, 0);
        if (result < 0 && !Errno.EINTR.isIn(result)) {
            throw new IllegalStateException("epoll_pwait failed: " + Errno.of(result));
        }
    }

    /** Ends the current or the next {@link #await}. Any thread may call this, also after closing. */
    public synchronized void wake() {
        if (!closed) {
            Syscall.WRITE.call(wakeup.number(), one.address(), Long.BYTES);
        }
    }

    private static long check(long result) throws BpfException {
        if (result < 0) {
            Errno errno = Errno.of(result);
            throw new BpfException(
                    "wait for kernel data", "epoll", errno, errno.remedy("Raise fs.epoll.max_user_watches."));
        }
        return result;
    }

    @Override
    public synchronized void close() {
        closed = true;
        resources.close();
    }
}
