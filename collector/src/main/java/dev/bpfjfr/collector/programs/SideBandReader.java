package dev.bpfjfr.collector.programs;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.CpuBudget;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.perf.PerfBuffer;
import dev.bpfjfr.linux.perf.PerfBuffers;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.linux.sys.Epoll;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.concurrent.locks.LockSupport;
import java.util.concurrent.locks.ReentrantLock;
import org.jspecify.annotations.Nullable;

/**
 * Reads the side-band rings on a thread of its own and copies each program's details at once: it races against the
 * program's unload, so it must not queue behind a busy data ring, or behind JFR.
 *
 * <p>When the {@link CpuBudget} is low, the thread gives up its priority and reads once a second. When it is spent,
 * records are only counted as lost. A reader that is told to be lossless gives up only the priority.
 */
final class SideBandReader {

    private static final int MAX_WAITING_CHANGES = 1 << 14;
    private static final int MAX_WAITING_BYTES = 16 << 20;
    private static final int MAX_LOADERS = 1024;
    private static final int JIT_WARM_UP_ROUNDS = 400;
    private static final long BATCH_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);

    private static final long BUSY_POLL_NANOS = TimeUnit.MICROSECONDS.toNanos(300);
    private static final long SERIES_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The poller comes by itself for what arrives sooner after a wake-up. */
    private static final long WAKE_PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    /** The kernel writes a program's symbols and its load one after the other, well within this time. */
    private static final long LOAD_SPAN_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final Comparator<SideBand.Notice> BY_TIME =
            Comparator.comparingLong(notice -> notice.origin().time());

    private final Epoll epoll;
    private final PerfBuffers rings;
    private final PerfBuffer.Handler decoder = SideBand.decode(this::take);
    private final PerfBuffer.RetryingHandler decoderWithinBudget = this::decodeOrDiscard;
    private final CpuBudget budget;
    private final boolean lossless;
    private final Runnable wakePoller;
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();

    private final Queue<ProgramChange> changes = new ArrayBlockingQueue<>(MAX_WAITING_CHANGES);
    private final AtomicInteger waitingBytes = new AtomicInteger();
    private final Thread thread = new Thread(this::watch, "bpfjfr-programs");
    private volatile boolean closed;
    private volatile boolean mayWarmUpJit;
    private volatile long lastMiss = System.nanoTime() - SERIES_NANOS;

    /** Until then nothing is discarded: only its load tells that a program is the agent's own. */
    private volatile boolean warm;

    private volatile @Nullable Throwable failure;

    /** Null while the thread has the application's priority. Only that thread uses it. */
    private @Nullable Runnable restorePriority;

    /** Guards the rings and the fields below. Fair, so that a flush gets its turn in a storm of loads. */
    private final ReentrantLock lock = new ReentrantLock(true);

    private @Nullable DetailReader detailReader;
    private final List<SideBand.Notice> unordered = new ArrayList<>();
    private final IdentityHashMap<SideBand.Load, ProgramChange.Loaded> captured = new IdentityHashMap<>();
    private final Map<Integer, List<SideBand.Symbol>> symbolsByLoader = new HashMap<>();
    private int queued;
    private long dropped;
    private boolean discarding;
    private long lastDiscard;
    private long nextWake;
    private CpuBudget.@Nullable Meter meter;
    private boolean hadNotices;
    private @Nullable Fd emptyProgram;

    /** Opens the rings. They keep what happens until {@link #start} has been called. */
    SideBandReader(ProgramSettings settings, CpuBudget budget, Runnable wakePoller, Resources owner)
            throws BpfException {
        boolean complete = settings.complete();
        // After a lost load or unload, cost= could put samples on the wrong program.
        lossless = complete || settings.measuresCost();
        this.budget = budget;
        this.wakePoller = wakePoller;
        int ringBytes = PerfBuffers.share(complete ? 32 << 20 : 4 << 20, 128 << 10, complete ? 4 << 20 : 1 << 20);
        try (Resources opened = new Resources()) {
            epoll = opened.own(new Epoll());
            rings = new PerfBuffers(
                    PerfBuffers.ALL_CPUS, ringBytes, SideBand::open, ring -> epoll.watch(ring.fd()), opened);
            owner.own(opened.transfer());
        }
    }

    /** @param owner stops the thread, so it must already own everything that the thread uses */
    void start(DetailReader source, Resources owner) throws BpfException {
        detailReader = source;
        owner.own(this::stop);
        warmUp();
        Threads.startDaemon(thread);
    }

    /** The first capture loads classes and links lambdas, which takes longer than many programs live. */
    private void warmUp() {
        emptyProgram = HostPrograms.loadEmpty("bpfjfr_warm_up");
        catchUp(budget.newMeter());
    }

    void startJitWarmUp() {
        mayWarmUpJit = true;
        epoll.wake();
    }

    /** In the interpreter, reading a program is too slow for a series of loads. This repeats it until it is compiled. */
    private void warmUpJit(DetailReader source) {
        try (Fd program = emptyProgram) {
            int id = program == null || source.seesLoads()
                    ? 0
                    : HostPrograms.info(program).id();
            int self = CurrentThread.id();
            for (int i = 0; id != 0 && i < JIT_WARM_UP_ROUNDS && !closed; i++) {
                source.ofNew(id);
                loaderOf(new SideBand.Origin(self, self, 0, 0));
                catchUp(budget.newMeter());
            }
        } catch (BpfException e) {
            // Reading a real program will fail in the same way, and is reported.
        }
    }

    private void watch() {
        CpuBudget.Meter own = budget.newMeter();
        long lastFound = System.nanoTime();
        while (!closed && failure == null) {
            try {
                if (!warm && mayWarmUpJit) {
                    warmUpJit(requireNonNull(detailReader));
                    // The budget is for other processes' loads, not for the agent's start-up.
                    own.charge();
                    budget.refill();
                    warm = true;
                }
                boolean found = catchUp(own);
                own.charge();
                boolean low = warm && budget.isLow();
                setUrgent(warm && !low);
                if (low && !lossless) {
                    LockSupport.parkNanos(BATCH_PERIOD_NANOS);
                    Thread.interrupted();
                } else if (found) {
                    lastFound = System.nanoTime();
                } else if (low || !expectsBriefProgram(lastFound)) {
                    epoll.await(-1);
                }
            } catch (OutOfMemoryError e) {
                // Each notice stays where it is until the next stage has it.
                backoff.pause();
            } catch (RuntimeException | Error e) {
                failure = e;
            }
        }
    }

    /** A thread that has to be woken comes too late for a program that is closed at once, and such loads come in series. */
    private boolean expectsBriefProgram(long lastFound) {
        long now = System.nanoTime();
        return now - lastFound < BUSY_POLL_NANOS && now - lastMiss < SERIES_NANOS;
    }

    private void setUrgent(boolean urgent) {
        if (urgent && restorePriority == null) {
            restorePriority = CurrentThread.lowerWakeupLatency();
        } else if (!urgent && restorePriority != null) {
            restorePriority.run();
            restorePriority = null;
        }
    }

    /** Queues all that has happened so far, and tells whether there was anything. Any thread may call this. */
    boolean catchUp(CpuBudget.Meter callersMeter) {
        boolean wake;
        lock.lock();
        try {
            meter = callersMeter;
            forgetQueued();
            readRings();
            if (unordered.isEmpty()) {
                return false;
            }
            // A notice that precedes one of these may have reached another CPU's ring just after that was read.
            long settled = 0;
            for (SideBand.Notice notice : unordered) {
                settled = Math.max(settled, notice.origin().time());
            }
            readRings();
            unordered.sort(BY_TIME);
            while (queued < unordered.size() && unordered.get(queued).origin().time() <= settled) {
                queue(unordered.get(queued));
                queued++;
            }
            forgetQueued();
            wake = lossless || settled >= nextWake;
            nextWake = wake ? settled + WAKE_PERIOD_NANOS : nextWake;
        } finally {
            lock.unlock();
        }
        if (wake) {
            wakePoller.run();
        }
        return true;
    }

    /** Also after a full heap has cut the queueing short, so that no notice is queued twice. */
    private void forgetQueued() {
        if (queued > 0) {
            unordered.subList(0, queued).clear();
            queued = 0;
        }
    }

    private void readRings() {
        discarding = mustDiscard();
        hadNotices |= rings.drain(decoderWithinBudget);
        if (discarding) {
            lastDiscard = KernelClock.now();
        }
    }

    private boolean mustDiscard() {
        return warm && !lossless && budget.isSpent();
    }

    private void decodeOrDiscard(int type, ByteBuffer data, int offset, int length) {
        if (discarding) {
            dropped++;
        } else {
            decoder.record(type, data, offset, length);
        }
    }

    private void take(SideBand.Notice notice) {
        if (notice instanceof SideBand.Load load) {
            captured.put(load, capture(load));
            requireNonNull(meter).charge();
            discarding = mustDiscard();
        }
        unordered.add(notice);
    }

    private ProgramChange.Loaded capture(SideBand.Load load) {
        ProgramDetails capture;
        try {
            capture = waitingBytes.get() < MAX_WAITING_BYTES
                    ? requireNonNull(detailReader).ofNew(load.id())
                    : null;
        } catch (BpfException | OutOfMemoryError e) {
            // Out of descriptors, say, or too large for the heap. The event will tell that it is incomplete.
            capture = null;
        }
        if (capture == null && requireNonNull(detailReader).mayOpen()) {
            lastMiss = System.nanoTime();
        }
        waitingBytes.addAndGet(capture == null ? 0 : capture.weight());
        return new ProgramChange.Loaded(load, List.of(), capture, loaderOf(load, capture));
    }

    private ProgramDetails.Loader loaderOf(SideBand.Load load, @Nullable ProgramDetails details) {
        if (details != null && details.loader() != null) {
            return details.loader();
        }
        ProgramDetails.Loader fromProc = loaderOf(load.origin());
        // If the loader has ended meanwhile, its system call has too, so the kernel's copy has its name by now.
        ProgramDetails copy = fromProc.threadName() == null || fromProc.processName() == null
                ? requireNonNull(detailReader).takeCopy(load.id())
                : null;
        return copy != null && copy.loader() != null ? copy.loader() : fromProc;
    }

    private static ProgramDetails.Loader loaderOf(SideBand.Origin origin) {
        String process = PidNamespace.nameOf(origin.pid());
        return new ProgramDetails.Loader(
                process, origin.tid() == origin.pid() ? process : PidNamespace.nameOf(origin.tid()));
    }

    private void queue(SideBand.Notice notice) {
        // Threads outside this PID namespace all have id 0, and are told apart by their CPU.
        int loader = notice.origin().tid() != 0
                ? notice.origin().tid()
                : -1 - notice.origin().cpu();
        if (notice instanceof SideBand.Symbol symbol && symbol.name().startsWith(Program.SYMBOL_PREFIX)) {
            if (symbolsByLoader.size() > MAX_LOADERS) {
                symbolsByLoader.clear();
            }
            symbolsByLoader.computeIfAbsent(loader, first -> new ArrayList<>()).add(symbol);
        } else if (notice instanceof SideBand.Load load) {
            ProgramChange.Loaded early = Objects.requireNonNullElseGet(captured.remove(load), () -> capture(load));
            List<SideBand.Symbol> symbols = Objects.requireNonNullElse(symbolsByLoader.remove(loader), List.of());
            if (!symbols.isEmpty() && symbols.get(0).origin().time() < lastDiscard + LOAD_SPAN_NANOS) {
                // They may lack their first, or belong to a load that was discarded. Either would give a wrong name.
                symbols = List.of();
            }
            offer(new ProgramChange.Loaded(load, symbols, early.capture(), early.loader()));
        } else if (notice instanceof SideBand.Unload unload) {
            requireNonNull(detailReader).takeCopy(unload.id());
            offer(new ProgramChange.Unloaded(unload));
        }
    }

    private void offer(ProgramChange change) {
        if (!changes.offer(change)) {
            dropped++;
            release(change);
        }
    }

    private void release(ProgramChange change) {
        if (change instanceof ProgramChange.Loaded loaded && loaded.capture() != null) {
            waitingBytes.addAndGet(-loaded.capture().weight());
        }
    }

    boolean isLossless() {
        return lossless;
    }

    boolean hasNews() {
        return failure != null || !changes.isEmpty();
    }

    int waitingChanges() {
        if (failure != null) {
            throw new IllegalStateException("The side-band reader's thread ended: " + failure, failure);
        }
        return changes.size();
    }

    ProgramChange oldestChange() {
        return changes.element();
    }

    void removeOldestChange() {
        release(changes.remove());
    }

    long takeLost() {
        lock.lock();
        try {
            // Asking costs a system call for each CPU, and only a ring that has been full can have lost any.
            long lost = dropped + (hadNotices ? rings.takeLost() : 0);
            dropped = 0;
            hadNotices = false;
            if (lost > 0) {
                // Symbols whose load was lost would be taken for the next program's.
                symbolsByLoader.clear();
            }
            return lost;
        } finally {
            lock.unlock();
        }
    }

    private void stop() {
        closed = true;
        epoll.wake();
        LockSupport.unpark(thread);
        // Not even an interrupt may end this early: the rings are about to be unmapped.
        while (thread.isAlive()) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(1));
        }
        if (emptyProgram != null) {
            emptyProgram.close();
        }
    }
}
