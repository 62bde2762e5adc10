package dev.bpfjfr.agent.jvm.virtual;

import dev.bpfjfr.agent.jvm.threads.IdentityTable;
import dev.bpfjfr.agent.jvm.threads.PlatformThreadState;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.TimedThread;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.VirtualThreadState;
import dev.bpfjfr.agent.jvm.threads.VirtualWait;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Accounts for a virtual thread's time as the JDK schedules it. It runs inside the scheduler, so it takes no lock and
 * never blocks.
 */
final class VirtualThreadTracker {
    /** In JDK 21, the thread that ends timed parks. */
    private static final String TIMER_THREAD = "VirtualThread-unparker";

    private final TimedThreads threads;
    private final VirtualThreadList list;
    private final SocketPeers peers;
    private final MonitorReleasers releasers;
    private final long stackIntervalNanos;

    /** @param stackIntervalNanos a thread's stack is taken at most once for so much waiting */
    VirtualThreadTracker(
            TimedThreads threads,
            VirtualThreadList list,
            SocketPeers peers,
            MonitorReleasers releasers,
            long stackIntervalNanos) {
        this.releasers = releasers;
        this.threads = threads;
        this.list = list;
        this.peers = peers;
        this.stackIntervalNanos = stackIntervalNanos;
    }

    /** On the carrier. No other thread can submit it before this returns. */
    void unmounted(Thread thread, @Nullable VirtualWait wait, long timeoutNanos) {
        VirtualThreadState state = threads.virtual(thread);
        if (state == null) {
            return;
        }
        state.unmount();
        state.unmountedAt = endMount(thread, state);
        state.wait = wait == VirtualWait.PARK && state.socket != null ? VirtualWait.SOCKET : wait;
        state.blocker = state.wait == VirtualWait.PARK ? LockSupport.getBlocker(thread) : null;
        state.timeoutNanos = timeoutNanos;
        state.isSubmitted = false;
    }

    private long endMount(Thread thread, VirtualThreadState state) {
        long now = System.nanoTime();
        if (threads.findCurrent() instanceof PlatformThreadState carrier
                && IdentityTable.isSame(carrier.mounted, thread)) {
            carrier.mounted = null;
            list.addMount(thread, Thread.currentThread(), carrier.mountedAt, now, state.innermost() != null);
        }
        return now;
    }

    void ended(Thread thread) {
        VirtualThreadState state = threads.findVirtual(thread);
        if (state != null) {
            endMount(thread, state);
            state.closeAll();
            TimedThreads.remove(thread, state);
        }
    }

    /** On the thread that starts or wakes it. The JDK's methods for this call each other. */
    void submitted(Thread thread, boolean isFirst) {
        VirtualThreadState state = threads.virtual(thread);
        if (state == null || state.isSubmitted) {
            return;
        }
        state.isSubmitted = true;
        state.submittedAt = System.nanoTime();
        TimedThread current = threads.findCurrent();
        // In JDK 25 the poller of sockets is a virtual thread, and notices nothing while it waits for a carrier.
        state.wokenAt = state.wait == VirtualWait.SOCKET && current instanceof VirtualThreadState poller
                ? Math.max(state.unmountedAt, poller.wokenAt)
                : state.submittedAt;
        // JDK 21 switches to the carrier for this. A carrier with nothing mounted only passes on a wake-up or a
        // timeout.
        state.waker = current instanceof PlatformThreadState carrier && carrier.mountedAt != 0
                ? carrier.mounted
                : Thread.currentThread();
        Span span = current == null ? null : current.innermost();
        if (current != null && span != null) {
            current.isSchedulingVirtualThread = true;
            state.task = isFirst ? current.fork() : state.task;
        }
    }

    /** On the carrier. */
    void mounting(Thread thread) throws Throwable {
        PlatformThreadState carrier = threads.currentPlatform();
        VirtualThreadState state = threads.virtual(thread);
        if (carrier == null || state == null) {
            return;
        }
        long now = System.nanoTime();
        if (state.isSubmitted) {
            endWait(thread, state, now);
        } else {
            state.wokenAt = now;
        }
        state.isSubmitted = true;
        state.wait = null;
        state.blocker = null;
        state.waker = null;
        state.releaserId = 0;
        carrier.mountedAt = now;
        carrier.mounted = thread;
        state.mountOn(carrier);
        Span task = state.task;
        if (task != null) {
            state.task = null;
            state.open(task, thread);
        }
    }

    private void endWait(Thread thread, VirtualThreadState state, long now) throws Throwable {
        VirtualWait wait = state.wait;
        long start = wait == null ? state.submittedAt : state.unmountedAt;
        boolean timedOut = wait != null && hasTimedOut(state);
        // Since JDK 25 a timeout needs a carrier itself, so it is late if all are taken.
        long wokenAt = timedOut && state.timeoutNanos > 0 ? start + state.timeoutNanos : state.wokenAt;
        state.wokenAt = wokenAt;
        Object socket = wait == VirtualWait.SOCKET ? state.socket : null;
        Object subject = socket != null ? peers.host(socket) : state.blocker == null ? null : state.blocker.getClass();
        int carrierCode = VirtualWait.CARRIER.code(0, false);
        int code = wait == null ? carrierCode : wait.code(socket == null ? 0 : peers.port(socket), timedOut);
        boolean isInSpan = state.innermost() != null || state.task != null;
        state.addWait(VirtualWait.CARRIER, null, carrierCode, now - wokenAt);
        VirtualThreadList.Group group = VirtualThreadList.Group.of(wait, timedOut);
        if (wait != null) {
            state.addWait(wait, subject, code, wokenAt - start);
            state.unsampledNanos += wokenAt - start;
        }
        if ((wait == VirtualWait.PARK || wait == VirtualWait.SOCKET) && state.unsampledNanos >= stackIntervalNanos) {
            state.stackWantedAt =
                    list.wantsStack(group, isInSpan, state.unsampledNanos) ? start + (wokenAt - start) / 2 : 0;
            state.unsampledNanos = 0;
        }
        VirtualThreadList.Entry entry = list.reserveWait(group, isInSpan, wokenAt - start, now - wokenAt);
        if (entry != null) {
            entry.subject = subject;
            entry.code = code;
            entry.blocker = System.identityHashCode(state.blocker);
            entry.waker = wait == null || socket != null || timedOut ? null : state.waker;
            entry.releaserId = state.releaserId;
            entry.wokenAt = wokenAt;
            entry.publish(VirtualEvents.WAIT, thread, Thread.currentThread(), start, now);
        }
    }

    private static boolean hasTimedOut(VirtualThreadState state) {
        return state.timeoutNanos >= 0
                ? state.timeoutNanos > 0 && state.wokenAt - state.unmountedAt >= state.timeoutNanos
                : state.waker != null && state.waker.getName().startsWith(TIMER_THREAD);
    }

    /** On the thread itself, as it returns from a park. */
    void resumed(Thread thread) {
        VirtualThreadState state = threads.findVirtual(thread);
        if (state != null && state.stackWantedAt != 0) {
            long time = state.stackWantedAt;
            state.stackWantedAt = 0;
            list.addStack(thread, time, VirtualStacks.ofCurrentThread());
        }
    }

    /** No Java code runs as a thread resumes at a monitor, so the thread that unblocks it takes its stack. */
    void unblocking(Thread thread) throws Throwable {
        VirtualThreadState state = threads.findVirtual(thread);
        if (state == null
                || state.isSubmitted
                || (state.wait != VirtualWait.MONITOR_ENTER && state.wait != VirtualWait.MONITOR_WAIT)) {
            return;
        }
        // First, so that the wait ends right after this thread's own wake-up, which leads to the monitor's holder.
        submitted(thread, false);
        long nanos = state.submittedAt - state.unmountedAt;
        state.releaserId = state.wait == VirtualWait.MONITOR_ENTER ? releasers.of(thread, nanos) : 0;
        if (nanos >= stackIntervalNanos
                && list.wantsStack(VirtualThreadList.Group.MONITOR, state.innermost() != null, nanos)) {
            list.addStack(thread, state.unmountedAt + nanos / 2, VirtualStacks.ofUnmounted(thread));
        }
    }

    /** @param socket null once the wait is over */
    void waitingFor(@Nullable Object socket) {
        Thread thread = Thread.currentThread();
        VirtualThreadState state = TimedThreads.isVirtual(thread) ? threads.findVirtual(thread) : null;
        if (state != null) {
            state.socket = socket;
        }
    }
}
