package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.ListedWaits.Listed;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** The listed waits of any thread. The kernel knows only carriers, so this puts virtual threads in their place. */
public final class ThreadWaits {
    /** A thread that leaves a monitor wakes this one, which then submits the virtual thread that is next. */
    private static final String UNBLOCKER = "VirtualThread-unblocker";

    /** The most that it takes over that, apart from its wait for a CPU. */
    private static final long UNBLOCKING_NANOS = 2_000_000;

    private static final Set<CauseId> NOT_PINNING = Set.of(CauseId.RUN_QUEUE, CauseId.THROTTLE, CauseId.STOPPED);

    private final ListedWaits inKernel;
    private final VirtualThreads virtual;
    private final WaitTotals totals;

    ThreadWaits(ListedWaits inKernel, VirtualThreads virtual, WaitTotals totals) {
        this.totals = totals;
        this.inKernel = inKernel;
        this.virtual = virtual;
    }

    /** Those that overlap an interval, in order. A virtual thread also has those of its carriers while it was mounted. */
    public List<Listed> during(RecordedThread thread, Interval time) {
        List<Listed> found = inKernel.during(thread, time);
        if (virtual.isEmpty()) {
            return found;
        }
        for (VirtualThreads.Mount mount : virtual.mounts(thread, time)) {
            inKernel.during(mount.carrier(), mount.clippedTo(time)).stream()
                    .filter(wait -> mount.contains(wait.middle()))
                    .forEach(found::add);
        }
        found.replaceAll(wait -> wait.wokenBy(mountedOn(wait.waker(), wait.end())));
        for (Listed wait : virtual.waits(thread, time)) {
            RecordedThread waker = wait.waker();
            found.add(waker != null && waker.name().equals(UNBLOCKER) ? wait.wokenBy(wakerOf(waker, wait)) : wait);
        }
        found.sort(Interval.BY_START);
        return found;
    }

    /** A carrier's own doings say nothing of the virtual thread that ended a wait. */
    private @Nullable RecordedThread mountedOn(@Nullable RecordedThread waker, long instant) {
        if (waker == null || !virtual.isCarrier(waker)) {
            return waker;
        }
        return virtual.mountsOn(waker, new Interval.Span(instant - 1, instant)).stream()
                .map(VirtualThreads.Mount::thread)
                .findFirst()
                .orElse(null);
    }

    private @Nullable RecordedThread wakerOf(RecordedThread unblocker, Listed blocked) {
        List<Listed> waits = inKernel.during(unblocker, blocked);
        long reached = blocked.end();
        for (int i = waits.size() - 1; i >= 0 && reached - waits.get(i).end() < UNBLOCKING_NANOS; i--) {
            Listed wait = waits.get(i);
            if (wait.end() <= blocked.end() && wait.kind().cause().equals(CauseId.THREAD) && !isOnLockOfVm(wait)) {
                return mountedOn(wait.waker(), wait.end());
            }
            reached = wait.start();
        }
        return null;
    }

    /** Any thread can wait a moment for one of HotSpot's own locks, or for a pause. */
    private static boolean isOnLockOfVm(Listed wait) {
        RecordedThread waker = wait.waker();
        return waker != null
                && (waker.javaId() == 0
                        || waker.belongsToAgent()
                        || waker.name().contains("CompilerThread"));
    }

    /** Whether, for most of a wait for a carrier, the kernel saw that carrier asleep with another virtual thread on it. */
    public boolean isPinned(Listed forCarrier) {
        RecordedThread carrier = requireNonNull(forCarrier.waker());
        long asleep = 0;
        for (VirtualThreads.Mount mount : virtual.mountsOn(carrier, forCarrier)) {
            Interval time = mount.clippedTo(forCarrier);
            asleep += inKernel.during(carrier, time).stream()
                    .filter(wait -> !NOT_PINNING.contains(wait.kind().cause()) && !isOnLockOfVm(wait))
                    .mapToLong(time::overlap)
                    .sum();
            asleep += sampledSleep(carrier, time);
        }
        return 2 * asleep > forCarrier.nanos();
    }

    /** Without BPF no wait of a carrier is listed. */
    private long sampledSleep(RecordedThread carrier, Interval time) {
        double nanos = 0;
        for (WaitTotals.Period period : totals.periods(carrier, time)) {
            for (WaitTotal total : period.totals()) {
                boolean pins = total.estimated()
                        && !total.kind().equals(WaitKind.UNSAMPLED)
                        && !NOT_PINNING.contains(total.kind().cause());
                nanos += pins ? (double) total.nanos() * period.overlap(time) / Math.max(1, period.nanos()) : 0;
            }
        }
        return (long) nanos;
    }

    /** See {@link ListedWaits#shortestNanos}. */
    public long shortestNanos(Interval time) {
        return inKernel.shortestNanos(time);
    }
}
