package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.OsThreads;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.sys.Syscall;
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
    static final String FEATURE = "programs";

    /** A program is attached some time after its load, and nothing announces that. It is looked at after each of these. */
    private static final List<Long> LOOK_AFTER_MILLIS = List.of(100L, 1000L, 5000L);

    private record Look(long due, Program program) {}

    final Inventory inventory;
    private final Context context;
    private final Output loads;
    private final Output unloads;
    private final Captures captures;

    /** Null if the JVM's ids are this process's. */
    private final @Nullable OsThreads translator;

    private final @Nullable Watcher watcher;
    private final Queue<Look> looks = new PriorityQueue<>(Comparator.comparingLong(Look::due));
    private long nextLook;
    private long uncopied;

    /** The agent loads all its programs on the poller's thread; the application may load some on others. */
    private final int pollerTid = (int) Syscall.GETTID.call();

    ProgramTracker(Options options, @Nullable CodeIndex index, Context context) throws BpfException {
        this.context = context;
        BpfException cannotOpen = tryListing();
        // The rings come first, so that no program falls between the listing and the watching.
        watcher = openWatcher(options, cannotOpen);
        if (cannotOpen != null) {
            context.degrade(cannotOpen.getMessage()
                    + " Until then, earlier programs are not listed, and new ones may lack details.");
        }
        loads = context.output(ProgramLayouts.LOAD);
        unloads = context.output(ProgramLayouts.UNLOAD);
        captures = new Captures(options, cannotOpen == null, context);
        inventory = new Inventory(captures, cannotOpen == null, index, context);
        if (watcher != null) {
            context.resources().own(watcher.start(captures));
        }
        translator = Tracee.sharesNamespace() ? null : context.threads();
        drain(true);
        // Those that came before the copying began were not lost by it.
        uncopied = 0;
        inventory.list(false);
    }

    private static @Nullable BpfException tryListing() {
        try {
            HostPrograms.ids();
            return null;
        } catch (BpfException e) {
            return e;
        }
    }

    private @Nullable Watcher openWatcher(Options options, @Nullable BpfException cannotOpen) throws BpfException {
        try {
            return new Watcher(options.programs() == Options.Programs.COMPLETE, context::wake, context.resources());
        } catch (BpfException e) {
            if (cannotOpen != null) {
                // Its remedy, CAP_SYS_ADMIN, cures both.
                throw cannotOpen.whileTrying("track BPF programs");
            }
            context.degrade(e.whileTrying("watch BPF programs being loaded").getMessage()
                    + " Until then, each chunk only lists the programs that are there.");
            return null;
        }
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        if (watcher == null) {
            return false;
        } else if (flushing) {
            watcher.catchUp();
        }
        List<Change> changes = watcher.takeChanges();
        for (Change change : changes) {
            if (change instanceof Change.Loaded loaded) {
                onLoad(loaded);
            } else if (change instanceof Change.Unloaded unloaded) {
                onUnload(unloaded.notice());
            }
        }
        lookAtNewPrograms();
        return !changes.isEmpty();
    }

    @Override
    public void allStarted() {
        if (watcher != null) {
            watcher.trainSoon();
        }
    }

    @Override
    public boolean wantsFrequentDrains() {
        return !looks.isEmpty() && looks.element().due - KernelClock.now() < TimeUnit.SECONDS.toNanos(1);
    }

    private void onLoad(Change.Loaded change) {
        SideBand.Origin origin = change.notice().origin();
        Program program = inventory.add(change);
        OsThread loader = loaderOf(change);
        program.loaderPid = loader == null ? null : (Integer) loader.pid();
        program.loaderName = change.loader().processName();
        program.own = origin.tid() == pollerTid;

        loads.emit(origin.time(), loader, program.describe(loads));
        uncopied += !program.complete && captures.seesLoads() ? 1 : 0;
        LOOK_AFTER_MILLIS.forEach(
                millis -> looks.add(new Look(origin.time() + TimeUnit.MILLISECONDS.toNanos(millis), program)));
    }

    private @Nullable OsThread loaderOf(Change.Loaded change) {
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
                unloads.newRecord().set("programId", id).set("programName", program == null ? null : program.name));
    }

    private void lookAtNewPrograms() throws BpfException {
        if (looks.isEmpty() || KernelClock.now() < Math.max(nextLook, looks.element().due)) {
            return;
        }
        long now = KernelClock.now();
        Set<Program> due = new LinkedHashSet<>();
        while (!looks.isEmpty() && looks.element().due <= now) {
            due.add(looks.remove().program);
        }
        due.removeIf(program -> program.unloadedAt != Long.MAX_VALUE);
        inventory.refresh(List.copyOf(due), false);
        // However many links the host has, this takes no more than a fiftieth of the time.
        nextLook = now + 50 * (KernelClock.now() - now);
    }

    @Override
    public void eachSecond() {
        if (watcher != null) {
            context.lost(FEATURE, watcher.takeLost());
            context.lost(Captures.FEATURE, uncopied);
            uncopied = 0;
        }
    }

    @Override
    public void chunkBegan(boolean newRecording) throws BpfException {
        inventory.chunkBegan(newRecording);
    }

    @Override
    public void chunkEnding() throws BpfException {
        inventory.list(false);
    }
}
