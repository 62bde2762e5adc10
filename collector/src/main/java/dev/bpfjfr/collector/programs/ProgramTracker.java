package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.CpuBudget;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.OsThreads;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.linux.sys.Syscall;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.OsThread;
import java.time.Duration;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.PriorityQueue;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Reports the host's BPF programs as they come and go. */
final class ProgramTracker implements Source {

    /** A program is attached some time after its load, and nothing announces that. It is looked at after each of these. */
    private static final List<Long> LOOK_AFTER_MILLIS = List.of(100L, 1000L, 5000L);

    private record Look(long due, Program program) {}

    final Inventory inventory;
    private final FeatureContext context;
    private final Output loads;
    private final Output unloads;
    private final DetailReader detailReader;

    /**
     * Other processes decide how many programs are loaded. The burst is enough for a monitoring agent that loads a few
     * hundred as it starts, also on a slow machine. The reserve is for reading in batches, which costs far less for each program.
     */
    private final CpuBudget budget = new CpuBudget(0.005, Duration.ofMillis(800), Duration.ofMillis(50));

    /** Null if the JVM's ids are this process's. */
    private final @Nullable OsThreads translator;

    private final @Nullable SideBandReader sideBand;
    private final Queue<Look> looks = new PriorityQueue<>(Comparator.comparingLong(Look::due));
    private long nextLook;
    private long uncopied;
    private boolean hadChanges;
    private boolean isHandlingChange;

    /** The agent loads all its programs on the poller's thread; the application may load some on others. */
    private final int pollerTid = (int) Syscall.GETTID.call();

    ProgramTracker(ProgramSettings settings, @Nullable CodeIndex index, FeatureContext context) throws BpfException {
        this.context = context;
        BpfException cannotOpen = tryListing();
        // The rings come first, so that no program falls between the listing and the watching.
        sideBand = openSideBand(settings, cannotOpen);
        if (cannotOpen != null) {
            context.degrade(cannotOpen.getMessage()
                    + " Until then, earlier programs are not listed, and new ones may lack details.");
        }
        loads = context.output(ProgramEvents.LOAD);
        unloads = context.output(ProgramEvents.UNLOAD);
        detailReader = new DetailReader(settings, cannotOpen == null, context);
        inventory = new Inventory(detailReader, cannotOpen == null, index, context);
        if (sideBand != null) {
            sideBand.start(detailReader, context.resources());
        }
        translator = context.tracee().sharesNamespace() ? null : context.threads();
        drain(true);
        // Programs that were loaded before the copier was attached do not count as lost.
        uncopied = 0;
        inventory.list(false, Inventory.Searching.STARTED);
    }

    private static @Nullable BpfException tryListing() {
        try {
            HostPrograms.ids();
            return null;
        } catch (BpfException e) {
            return e;
        }
    }

    private @Nullable SideBandReader openSideBand(ProgramSettings settings, @Nullable BpfException cannotOpen)
            throws BpfException {
        try {
            return new SideBandReader(settings, budget, context::wake, context.resources());
        } catch (BpfException e) {
            if (cannotOpen != null) {
                // The remedy for listing, CAP_SYS_ADMIN, also allows watching.
                throw cannotOpen.whileTrying("track BPF programs");
            }
            context.degrade(e.whileTrying("watch BPF programs being loaded").getMessage()
                    + " Until then, each chunk only lists the programs that are there.");
            return null;
        }
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        hadChanges = false;
        inventory.takeFindings();
        // Reading the thread's clock is a system call, which most passes can do without.
        if (sideBand == null || !(flushing || sideBand.hasNews() || isLookDue())) {
            return false;
        }
        CpuBudget.Meter meter = budget.newMeter();
        if (flushing) {
            sideBand.catchUp(meter);
        }
        // Only its notice tells who loaded a program, so a change stays queued if the heap is too full to handle it.
        for (int left = sideBand.waitingChanges(); left > 0; left--) {
            ProgramChange change = sideBand.oldestChange();
            boolean isRetry = isHandlingChange;
            isHandlingChange = true;
            hadChanges = true;
            if (change instanceof ProgramChange.Loaded loaded) {
                // Details that never fit would hold up the poller for good.
                onLoad(isRetry ? loaded.withoutCapture() : loaded);
            } else if (change instanceof ProgramChange.Unloaded unloaded) {
                onUnload(unloaded.notice());
            }
            sideBand.removeOldestChange();
            isHandlingChange = false;
        }
        if (isLookDue()) {
            lookAtNewPrograms();
        }
        meter.charge();
        // True makes the poller come back within milliseconds, which the budget cannot afford.
        return hadChanges && sideBand.isLossless();
    }

    @Override
    public void allStarted() {
        if (sideBand != null) {
            sideBand.startJitWarmUp();
        }
    }

    @Override
    public boolean wantsFrequentDrains() {
        boolean looksSoon = !looks.isEmpty() && looks.element().due - KernelClock.now() < TimeUnit.SECONDS.toNanos(1);
        return (hadChanges || looksSoon) && !budget.isLow();
    }

    private void onLoad(ProgramChange.Loaded change) {
        SideBand.Origin origin = change.notice().origin();
        Program program = inventory.add(change, origin.tid() == pollerTid);
        OsThread loader = loaderOf(change);
        program.loaderPid = loader == null ? null : (Integer) loader.pid();
        program.loaderName = change.loader().processName();
        // A listing may have found it first, and so lack its loader.
        program.listedInChunk = false;

        LOOK_AFTER_MILLIS.forEach(
                millis -> looks.add(new Look(origin.time() + TimeUnit.MILLISECONDS.toNanos(millis), program)));
        // After all else that allocates, so that a retry does not write it twice.
        loads.emit(origin.time(), loader, program.describe(loads));
        uncopied += !program.complete && detailReader.seesLoads() ? 1 : 0;
    }

    private @Nullable OsThread loaderOf(ProgramChange.Loaded change) {
        SideBand.Origin origin = change.notice().origin();
        if (translator != null) {
            return translator.byLocalTid(origin.tid());
        }
        return origin.tid() > 0
                ? new OsThread(origin.tid(), origin.pid(), change.loader().threadName())
                : null;
    }

    private void onUnload(SideBand.Unload notice) throws BpfException {
        Integer id = notice.id() != 0 ? (Integer) notice.id() : inventory.onlyMissing(notice.tag());
        Program program =
                id == null ? null : inventory.remove(id, notice.origin().time());
        unloads.emit(
                notice.origin().time(),
                null,
                unloads.newRecord()
                        .set(ProgramEvents.PROGRAM_ID, id)
                        .set(ProgramEvents.PROGRAM_NAME, program == null ? null : program.name));
    }

    private boolean isLookDue() {
        return !looks.isEmpty() && KernelClock.now() >= Math.max(nextLook, looks.element().due);
    }

    private void lookAtNewPrograms() throws BpfException {
        long now = KernelClock.now();
        Set<Program> due = new LinkedHashSet<>();
        while (!looks.isEmpty() && looks.element().due <= now) {
            due.add(looks.remove().program);
        }
        due.removeIf(program -> program.unloadedAt != Long.MAX_VALUE);
        if (!budget.isSpent()) {
            // Otherwise the listing at the chunk's end finds their attachments.
            inventory.refresh(List.copyOf(due));
        }
        // Listing the host's links can be slow, so the next look waits 50 times as long as this one took.
        nextLook = now + 50 * (KernelClock.now() - now);
    }

    @Override
    public void eachSecond() {
        if (sideBand != null) {
            context.lost(FeatureNames.PROGRAMS, sideBand.takeLost());
            context.lost(FeatureNames.PROGRAMS_COPY, uncopied);
            uncopied = 0;
        }
    }

    @Override
    public void chunkBegan(boolean newRecording) throws BpfException {
        // A program that is listed before its load has been read would be taken for another process's.
        drain(true);
        inventory.chunkBegan(newRecording);
    }

    @Override
    public void chunkEnding() throws BpfException {
        inventory.list(false, Inventory.Searching.AWAITED);
    }
}
