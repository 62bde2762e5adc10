package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Resource;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.AbstractOwnableSynchronizer;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses whom to sample: the threads whose work is already slow, the owners of their locks, and their usual wakers. */
final class Watches implements Resource {
    private static final long SLOW_NANOS = 4_000_000;

    /** A thread counts as active this long after its work, which keeps the next request from having to wake the sampler. */
    private static final long ACTIVE_NANOS = 1_000_000_000;

    private static final int MAX_IDLE_ACTIVE = 256;
    private static final int MAX_WATCHES = 256;
    private static final int MAX_OWN_FILES = 512;
    private static final int MAX_AWAITED = 16;
    private static final long OWNER_CHECK_NANOS = 20_000_000;
    private static final long OWNER_NANOS = 200_000_000;
    private static final long WAKER_NANOS = TimeUnit.MINUTES.toNanos(5);
    private static final long THREAD_LIST_NANOS = 100_000_000;

    private final SampledStates states;
    private final ProcFile.Opener files;
    private final OsThreadIds ids;
    private final Watch.Tools tools;
    private final List<SampledThread> active = new ArrayList<>();
    private final IdentityHashMap<Thread, Watch> watches = new IdentityHashMap<>();

    /** Until when each is watched for the sake of others. */
    private final IdentityHashMap<Thread, Long> awaited = new IdentityHashMap<>();

    private final List<Watch> missed = new ArrayList<>();
    private final int maxWatches;
    private int ownFilesLeft;
    private long threadsListedAt = System.nanoTime() - THREAD_LIST_NANOS;

    Watches(SampledStates states, ProcFile.Opener files, OsThreadIds ids, Watch.Tools tools) {
        this.states = states;
        this.files = files;
        this.ids = ids;
        this.tools = tools;
        long descriptors = descriptorLimit();
        maxWatches = (int) Math.min(MAX_WATCHES, descriptors / 32);
        ownFilesLeft = (int) Math.min(MAX_OWN_FILES, descriptors / 16);
    }

    private static long descriptorLimit() {
        Matcher limit = Pattern.compile("Max open files +(\\d+)")
                .matcher(String.valueOf(KernelFiles.text("/proc/self/limits")));
        return limit.find() ? Long.parseLong(limit.group(1)) : Long.MAX_VALUE;
    }

    boolean isAnyActive() {
        return !active.isEmpty();
    }

    /** How soon a slow thread wants its next sample. {@link Long#MAX_VALUE} if none is slow. */
    long intervalNanos() {
        long nanos = Long.MAX_VALUE;
        for (Watch watch : watches.values()) {
            nanos = watch.workingSince == 0 ? nanos : Math.min(nanos, watch.nextIntervalNanos());
        }
        return nanos;
    }

    boolean wantsGlances() {
        return !missed.isEmpty();
    }

    /** Samples those of the threads with missed sleeps that are asleep now. */
    void glance() {
        for (int i = missed.size() - 1; i >= 0; i--) {
            Watch watch = missed.get(i);
            if (isOver(watch) || (watch.glance() && !sample(watch)) || !watch.wantsGlances()) {
                missed.remove(i);
            }
        }
    }

    void sample() {
        long now = System.nanoTime();
        states.takeActivated(this::activate);
        awaited.entrySet()
                .removeIf(each -> now - each.getValue() > 0 || !each.getKey().isAlive());
        watches.values().removeIf(watch -> closeIf(isOver(watch), watch));
        boolean isCrowded = active.size() > MAX_IDLE_ACTIVE;
        active.removeIf(thread -> deactivate(thread, isCrowded || now - thread.workEnded > ACTIVE_NANOS));
        // The few that others wait for come first, or a crowd of waiters would leave them no room.
        awaited.keySet().forEach(thread -> watch(thread, states.find(thread)));
        for (SampledThread thread : active) {
            long since = thread.workingSince;
            if (since != 0 && now - since >= SLOW_NANOS && hasRoom()) {
                watch(thread.thread, thread);
            }
        }
        watches.values()
                .removeIf(watch ->
                        closeIf((watches.size() <= MAX_AWAITED || watch.isDueInCrowd(now)) && !sample(watch), watch));
        missed.clear();
        for (Watch watch : watches.values()) {
            if (missed.size() < MAX_AWAITED && watch.wantsGlances()) {
                missed.add(watch);
            }
        }
    }

    /** Returns whether the thread can be sampled again. */
    private boolean sample(Watch watch) {
        try {
            boolean isAlive = watch.sample();
            awaitOwner(watch, System.nanoTime());
            return isAlive;
        } catch (RuntimeException e) {
            // A subclass of Thread can override what is asked of it. That must not end the sampling of the others.
            return false;
        }
    }

    private boolean hasRoom() {
        return watches.size() + Math.min(MAX_AWAITED, maxWatches / 2) < maxWatches;
    }

    private void activate(SampledThread thread) {
        active.add(thread);
        if (thread.tid == 0) {
            thread.tid = ids.tid(thread.thread);
        }
        if (thread.schedstat == null && thread.tid != 0 && ownFilesLeft > 0 && states.find(thread.thread) != null) {
            thread.schedstat = files.open(SchedStat.pathOf(thread.tid));
            ownFilesLeft -= thread.schedstat == null ? 0 : 1;
            if (thread.workingSince != 0 && hasRoom()) {
                // Its first work has no reading of its own to start from, so one is taken now in case it turns out
                // slow.
                watch(thread.thread, thread);
            }
        }
    }

    private static boolean deactivate(SampledThread thread, boolean mayLeave) {
        if (!thread.thread.isAlive()) {
            return true;
        } else if (!mayLeave || thread.workingSince != 0) {
            return false;
        }
        thread.isActive.set(false);
        // Work that has begun just now may have seen the old value.
        return thread.workingSince == 0 || !thread.isActive.compareAndSet(false, true);
    }

    private boolean isOver(Watch watch) {
        SampledThread worker = states.find(watch.thread);
        long since = worker == null ? 0 : worker.workingSince;
        return since != watch.workingSince || (since == 0 && !awaited.containsKey(watch.thread));
    }

    private static boolean closeIf(boolean isOver, Watch watch) {
        if (isOver) {
            watch.close();
        }
        return isOver;
    }

    private void watch(Thread thread, @Nullable SampledThread worker) {
        int tid = watches.containsKey(thread) || watches.size() >= maxWatches
                ? 0
                : worker != null && worker.tid != 0 ? worker.tid : ids.tid(thread);
        ProcFile schedstat = tid == 0 ? null : files.open(SchedStat.pathOf(tid));
        ProcFile syscall = schedstat == null ? null : files.open("/proc/self/task/" + tid + "/syscall");
        if (schedstat != null && syscall != null) {
            long since = worker == null ? 0 : worker.workingSince;
            watches.put(thread, new Watch(tools, thread, tid, since == 0 ? null : worker, since, schedstat, syscall));
        } else if (schedstat != null) {
            schedstat.close();
        }
    }

    private void awaitOwner(Watch watch, long now) {
        ThreadBean bean = states.bean();
        if (bean == null || !watch.waitsForThread() || now - watch.ownerIsDue < 0 || !mayHaveOwner(watch.thread)) {
            return;
        }
        watch.ownerIsDue = now + OWNER_CHECK_NANOS;
        ThreadBean.Lock lock = bean.lockOf(watch.thread);
        Thread owner = lock == null || lock.ownerId() < 0 ? null : withId(lock.ownerId(), now);
        if (owner != null) {
            await(owner, now + OWNER_NANOS);
        }
    }

    private static boolean mayHaveOwner(Thread thread) {
        return thread.getState() == Thread.State.BLOCKED
                || LockSupport.getBlocker(thread) instanceof AbstractOwnableSynchronizer;
    }

    private @Nullable Thread withId(long id, long now) {
        Predicate<Thread> wanted = thread -> thread.getId() == id;
        Optional<Thread> found = watches.keySet().stream().filter(wanted).findAny();
        if (found.isEmpty() && now - threadsListedAt >= THREAD_LIST_NANOS) {
            threadsListedAt = now;
            found = OsThreadIds.liveThreads().stream().filter(wanted).findAny();
        }
        return found.orElse(null);
    }

    /** Who has ended one wait of a request is likely to end the next, and is known too late to be sampled for the first. */
    void noteWaker(Thread waker) {
        if (!TimedThreads.isVirtual(waker) && states.find(waker) == null) {
            await(waker, System.nanoTime() + WAKER_NANOS);
        }
    }

    /** When there is no room, the waker that was seen longest ago makes some. An owner is wanted for less long, but now. */
    private void await(Thread thread, long until) {
        if (thread.getName().startsWith("bpfjfr-")) {
            return;
        } else if (awaited.size() >= MAX_AWAITED && !awaited.containsKey(thread)) {
            long ownersEnd = System.nanoTime() + OWNER_NANOS;
            awaited.entrySet().stream()
                    .filter(each -> each.getValue() - ownersEnd > 0)
                    .min(Map.Entry.comparingByValue())
                    .map(Map.Entry::getKey)
                    .ifPresent(awaited::remove);
        }
        if (awaited.size() < MAX_AWAITED || awaited.containsKey(thread)) {
            awaited.merge(thread, until, Math::max);
        }
    }

    void eachSecond() {
        states.removeEnded(thread -> {
            ProcFile file = thread.schedstat;
            if (file != null) {
                file.close();
                ownFilesLeft++;
            }
        });
    }

    void flush() {
        watches.values().forEach(Watch::flush);
    }

    /** Sampling may go on afterwards. */
    @Override
    public void close() {
        watches.values().forEach(Watch::close);
        watches.clear();
        awaited.clear();
        missed.clear();
    }
}
