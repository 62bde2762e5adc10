package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.threads.Phase;
import dev.bpfjfr.protocol.threads.ThreadStates;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One thread's open calls. Frames are kept for reuse, so that a call allocates nothing. */
final class ThreadCalls {
    private static final long SEARCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** The thread's totals at one instant. */
    static final class Frame {
        final ThreadCalls calls;
        final @Nullable Frame outer;

        @Nullable
        Frame inner;

        long time;

        /** Null if the totals are not known. */
        @Nullable
        ThreadStates source;

        long trackedSince;
        long runQueueNanos;
        long sleepNanos;
        WaitTable.@Nullable Row waits;
        long @Nullable [][] counters;

        Frame(ThreadCalls calls, @Nullable Frame outer) {
            this.calls = calls;
            this.outer = outer;
        }

        /** Totals start again when the hooks are attached again, or when another source takes over. */
        boolean isComparableTo(Frame other) {
            return source != null && source.equals(other.source) && trackedSince == other.trackedSince;
        }
    }

    /** Set while the agent's own code runs, which may well call an instrumented method. */
    boolean busy;

    private final ThreadStateSources sources;
    private final ThreadTotals totals = new ThreadTotals();
    private final Frame end = new Frame(this, null);
    private Frame top = new Frame(this, null);
    private int tid;
    private @Nullable ThreadStates source;
    private ThreadStates.@Nullable Reader reader;
    private long lastSearch;

    /** The latest phase whose end the source missed, and that end. Finding it takes a system call. */
    private long stalePhaseStart = Long.MIN_VALUE;

    private long resumedAt;
    private @Nullable String javaName;
    private @Nullable OsThread identity;
    private DirectType<BpfjfrCallEvent>.@Nullable Factory factory;
    private @Nullable DirectType<BpfjfrCallEvent> factoryType;

    ThreadCalls(ThreadStateSources sources) {
        this.sources = sources;
    }

    Frame push() {
        Frame frame = top.inner;
        if (frame == null) {
            frame = new Frame(this, top);
            top.inner = frame;
        }
        top = frame;
        return frame;
    }

    /** Also drops any inner frames, whose exit hooks a stack overflow may have kept from running. */
    void pop(Frame frame) {
        top = frame.outer == null ? frame : frame.outer;
    }

    /** Makes a system call the first time. A search can look at every thread, so one that fails is not repeated at once. */
    void findReaderIfDue() {
        ThreadStates current = sources.current();
        if (current.equals(source) && (reader != null || System.nanoTime() - lastSearch < SEARCH_INTERVAL)) {
            return;
        }
        tid = tid != 0 ? tid : CurrentThread.id();
        lastSearch = System.nanoTime();
        reader = current.find(tid);
        source = current;
    }

    /** The waits are read after the start's time and before the end's, so that all of them lie within the call. */
    Frame readStart(Frame frame) {
        read(frame);
        readWaits(frame);
        return frame;
    }

    private void readWaits(Frame frame) {
        frame.waits = reader == null ? null : reader.readWaits(frame.waits);
    }

    Frame read(Frame frame) {
        if (reader != null && !(sources.current().equals(source) && reader.read(totals))) {
            reader = null;
        }
        boolean known = reader != null && totals.phase != Phase.UNKNOWN;
        frame.source = known ? source : null;
        frame.time = known ? KernelClock.toNanoTime(totals.time) : System.nanoTime();
        if (known && totals.phase != Phase.RUNNING) {
            // This thread is running, so the source has missed a switch. The thread's own clock tells how long ago.
            if (stalePhaseStart != totals.phaseStart) {
                stalePhaseStart = totals.phaseStart;
                resumedAt = totals.time - (CurrentThread.cpuTime() - totals.cpuClockAtLastSwitch);
            }
            totals.rewindTo(resumedAt);
        }
        frame.trackedSince = totals.trackedSince;
        frame.runQueueNanos = totals.runQueueNanos;
        frame.sleepNanos = totals.sleepNanos;
        return frame;
    }

    /** The totals now, valid until the next call. */
    Frame readEnd() {
        readWaits(end);
        return read(end);
    }

    OsThread identity() {
        String name = Thread.currentThread().getName();
        if (identity == null || !name.equals(javaName)) {
            javaName = name;
            identity = new OsThread(tid, (int) ProcessHandle.current().pid(), CurrentThread.name());
        }
        return identity;
    }

    DirectType<BpfjfrCallEvent>.Factory factory(DirectType<BpfjfrCallEvent> type) {
        if (factory == null || !type.equals(factoryType)) {
            factoryType = type;
            factory = type.new Factory();
        }
        return factory;
    }
}
