package dev.bpfjfr.agent.jvm.sampling;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.threads.Times;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.proc.ThreadStat;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Deque;
import java.util.HashMap;
import java.util.HashSet;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Writes {@code kernel.ThreadSummary} from each thread's {@code schedstat}. When there are many, they take turns. */
final class SummaryWriter {
    private static final int THREADS_PER_SECOND = 150;
    private static final long NANOS_PER_SECOND = 4_000_000;
    private static final int FEWEST_PER_SECOND = 30;

    /** The sampler cannot run in a pause. These threads' totals tell of it instead, so they are read each second. */
    private static final Pattern WORKS_IN_PAUSES =
            Pattern.compile("VM Thread|GC Thread#|RuntimeWorker|Shenandoah GC T");

    private static final class Followed {
        final OsThread osThread;
        final boolean worksInPauses;
        final SchedStat written = new SchedStat();
        long majorFaults;

        @Nullable
        Thread thread;

        long jfrId;

        Followed(OsThread osThread, ThreadStat stat) {
            this.osThread = osThread;
            worksInPauses = WORKS_IN_PAUSES.matcher(stat.name()).lookingAt();
        }
    }

    private final int pid = (int) ProcessHandle.current().pid();
    private final Map<Integer, Followed> followed = new HashMap<>();
    private final List<Followed> inPauses = new ArrayList<>();
    private final Deque<Integer> turns = new ArrayDeque<>();
    private final Map<Integer, Thread> unbound = new HashMap<>();
    private final SchedStat now = new SchedStat();
    private final RecordWriter record = new RecordWriter(KernelEvents.THREAD_SUMMARY);
    private final byte[] statLine = new byte[1024];
    private final EventRelay relay;
    private final EventRelay.Type type;
    private final ProcFile.Opener files;
    private final @Nullable OsThreadIds ids;

    /** What turns a thread's start, as /proc counts it, into {@link System#nanoTime()}. */
    private final long startOffset;

    /** Threads that began later are followed from their start. */
    private long since;

    /**
     * @param ids null if Java threads cannot be told by their OS ids
     * @param threadStart when the calling thread was started
     */
    SummaryWriter(EventRelay relay, ProcFile.Opener files, @Nullable OsThreadIds ids, long threadStart) {
        this.relay = relay;
        this.files = files;
        startOffset = threadStart - requireNonNull(statOf("/proc/thread-self")).startNanos();
        this.ids = ids;
        type = relay.declare(KernelEvents.THREAD_SUMMARY);
        restart();
    }

    /** The time until now is not to be written. */
    void restart() {
        followed.clear();
        inPauses.clear();
        turns.clear();
        since = System.nanoTime();
    }

    /** @param chunkEnding every thread then gets an event, even if it has not run */
    void write(boolean chunkEnding) {
        if (!type.isEnabled()) {
            restart();
            return;
        } else if (chunkEnding || turns.isEmpty()) {
            list();
        }
        inPauses.removeIf(thread -> !summarize(thread, chunkEnding));
        long start = System.nanoTime();
        for (int i = 0; !turns.isEmpty() && (chunkEnding || hasTimeFor(i, start)); i++) {
            int tid = turns.remove();
            Followed thread = followed.containsKey(tid) ? followed.get(tid) : follow(tid);
            if (thread != null && !thread.worksInPauses) {
                summarize(thread, chunkEnding);
            }
        }
    }

    private static boolean hasTimeFor(int index, long start) {
        return index < FEWEST_PER_SECOND
                || (index < THREADS_PER_SECOND && System.nanoTime() - start < NANOS_PER_SECOND);
    }

    private @Nullable ThreadStat statOf(String directory) {
        try (ProcFile file = files.open(directory + "/stat")) {
            return file == null ? null : ThreadStat.parse(new String(statLine, 0, file.read(0, statLine), UTF_8));
        }
    }

    private void list() {
        turns.clear();
        KernelFiles.names("/proc/self/task").forEach(tid -> turns.add(Integer.valueOf(tid)));
        followed.keySet().retainAll(new HashSet<>(turns));
        // The OS thread of main goes on as DestroyJavaVM.
        followed.values().removeIf(each -> each.thread != null && !each.thread.isAlive());
        unbound.clear();
        if (ids != null) {
            Set<@Nullable Thread> bound = Collections.newSetFromMap(new IdentityHashMap<>());
            followed.values().forEach(each -> bound.add(each.thread));
            OsThreadIds.liveThreads().stream()
                    .filter(thread -> !bound.contains(thread))
                    .forEach(thread -> unbound.put(ids.tid(thread), thread));
        }
    }

    private @Nullable Followed follow(int tid) {
        ThreadStat stat = statOf("/proc/self/task/" + tid);
        if (stat == null || !read(tid)) {
            return null;
        }
        Followed thread = new Followed(new OsThread(tid, pid, stat.name()), stat);
        if (stat.startNanos() + startOffset - since > 0) {
            // It began with totals of zero, at a time that is known to a tick.
            thread.written.time = Math.min(stat.startNanos() + startOffset, now.sleepNanos());
        } else {
            thread.written.set(now);
            thread.majorFaults = stat.majorFaults();
        }
        followed.put(tid, thread);
        if (thread.worksInPauses) {
            inPauses.add(thread);
            summarize(thread, false);
        }
        return thread;
    }

    private boolean read(int tid) {
        try (ProcFile file = files.open(SchedStat.pathOf(tid))) {
            return file != null && now.read(file);
        }
    }

    /** Returns false if the thread has ended. */
    private boolean summarize(Followed thread, boolean always) {
        int tid = thread.osThread.tid();
        SchedStat written = thread.written;
        Thread java = unbound.remove(tid);
        if (java != null) {
            thread.thread = java;
            thread.jfrId = relay.jfrId(java);
        }
        if (!read(tid) || now.turns < written.turns || (thread.thread != null && !thread.thread.isAlive())) {
            followed.remove(tid);
            return false;
        } else if (always || now.hasRunSince(written)) {
            // The kernel adds a wait for a CPU when it ends, so it can exceed the period. The excess goes to the next.
            long nanos = now.time - written.time;
            long onCpu = Math.min(nanos, now.cpuNanos - written.cpuNanos);
            long queued = Math.min(nanos - onCpu, now.runQueueNanos - written.runQueueNanos);
            new Times(onCpu, queued, nanos - onCpu - queued).writeTo(record.clear());
            ThreadStat stat = thread.worksInPauses ? statOf("/proc/self/task/" + tid) : null;
            if (stat != null) {
                record.set(KernelEvents.MAJOR_FAULTS, stat.majorFaults() - thread.majorFaults);
                thread.majorFaults = stat.majorFaults();
            }
            type.commitFor(thread.thread, thread.jfrId, thread.osThread, written.time, nanos, record.finish());
            written.time = now.time;
            written.turns = now.turns;
            written.cpuNanos += onCpu;
            written.runQueueNanos += queued;
        }
        return true;
    }
}
