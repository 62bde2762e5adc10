package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Kallsyms;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.linux.sys.Syscall;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Keeps the list of the host's BPF programs, and reports it and its changes. */
public final class ProgramTracker implements Source {
    private static final String FEATURE = "programs";

    private final Context context;
    private final Output loads;
    private final Output unloads;
    private final Output inventory;
    private final DetailWriter details;
    private final Capture.Taker taker = new Capture.Taker();
    private final Map<Integer, Program> programs = new TreeMap<>();
    private final @Nullable Watcher watcher;
    private final boolean mayOpen;
    private Set<Integer> missingLastTime = new HashSet<>();

    /** The agent loads all its programs on the poller's thread; the application may load some on others. */
    private final int pollerTid = (int) Syscall.GETTID.call();

    private ProgramTracker(Context context) throws BpfException {
        this.context = context;
        BpfException cannotOpen = tryListing();
        mayOpen = cannotOpen == null;
        // The rings come first, so that no program falls between the listing and the watching.
        watcher = startWatcher(cannotOpen);
        if (cannotOpen != null) {
            context.degrade(cannotOpen.getMessage() + " Until then, only new programs are recorded, without details.");
        }
        loads = context.output(ProgramLayouts.LOAD);
        unloads = context.output(ProgramLayouts.UNLOAD);
        inventory = context.output(ProgramLayouts.PROGRAM);
        details = new DetailWriter(context);
    }

    public static Feature feature(Options options) {
        return new Feature(FEATURE, options.names(FEATURE), context -> {
            ProgramTracker tracker = new ProgramTracker(context);
            tracker.chunkBegan(true);
            return tracker;
        });
    }

    private static @Nullable BpfException tryListing() {
        try {
            HostPrograms.ids();
            return null;
        } catch (BpfException e) {
            return e;
        }
    }

    private @Nullable Watcher startWatcher(@Nullable BpfException cannotOpen) throws BpfException {
        try {
            return context.resources().own(new Watcher(cannotOpen == null, context::wake));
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
        // Side-band records ignore kptr_restrict, which can change at any time.
        boolean showAddresses =
                changes.stream().anyMatch(change -> change instanceof Change.Loaded loaded && loaded.capture() == null)
                        && Kallsyms.showsAddresses();
        for (Change change : changes) {
            if (change instanceof Change.Loaded loaded) {
                onLoad(loaded, showAddresses);
            } else if (change instanceof Change.Unloaded unloaded) {
                onUnload(unloaded.notice());
            }
        }
        return !changes.isEmpty();
    }

    private void onLoad(Change.Loaded change, boolean showAddresses) {
        SideBand.Origin origin = change.notice().origin();
        Program program = programs.computeIfAbsent(
                change.notice().id(), id -> new Program(id, change.notice().tag()));
        program.symbols = change.symbols();
        program.loaderPid = origin.pid() > 0 ? (Integer) origin.pid() : null;
        program.loaderName = change.processName();
        program.own = origin.tid() == pollerTid;
        // If it is complete already, a listing came across it first.
        if (!program.complete && change.capture() != null) {
            details.write(program, change.capture(), origin.time());
        } else if (!program.complete) {
            program.name = program.symbols.isEmpty() ? null : Program.nameOf(program.symbols.get(0));
            details.writeSymbols(program, showAddresses, origin.time());
        }
        OsThread loader = origin.tid() > 0 ? new OsThread(origin.tid(), origin.pid(), change.threadName()) : null;
        loads.emit(origin.time(), loader, summary(loads, program));
    }

    private void onUnload(SideBand.Unload notice) throws BpfException {
        Integer id = notice.id() != 0 ? (Integer) notice.id() : onlyMissingProgram(notice.tag());
        Program program = id == null ? null : programs.remove(id);
        RecordWriter record =
                unloads.newRecord().set("programId", id).set("programName", program == null ? null : program.name);
        unloads.emit(notice.origin().time(), null, record);
    }

    /** For kernels that give no id with an unload. Null unless the tag leaves no doubt. */
    private @Nullable Integer onlyMissingProgram(String tag) throws BpfException {
        Set<Integer> present = mayOpen ? Set.copyOf(HostPrograms.ids()) : Set.of();
        List<Integer> missing = programs.values().stream()
                .filter(program -> program.tag.equals(tag) && !present.contains(program.id))
                .map(program -> program.id)
                .toList();
        return missing.size() == 1 ? missing.get(0) : null;
    }

    @Override
    public void eachSecond() {
        if (watcher != null) {
            context.lost(FEATURE, watcher.takeLost());
        }
    }

    @Override
    public void chunkBegan(boolean newRecording) throws BpfException {
        if (newRecording) {
            details.forgetWritten();
        }
        programs.values().forEach(program -> program.namedInChunk = false);
        list(newRecording);
    }

    @Override
    public void chunkEnding() throws BpfException {
        list(false);
    }

    /** Names each program that this chunk has not named. The kernel's list is the judge, as notices can be lost. */
    private void list(boolean allDetails) throws BpfException {
        Set<Integer> known = new TreeSet<>(programs.keySet());
        Set<Integer> present = mayOpen ? new TreeSet<>(HostPrograms.ids()) : known;
        if (allDetails && !mayOpen) {
            boolean showAddresses = Kallsyms.showsAddresses();
            programs.values().forEach(program -> details.writeSymbols(program, showAddresses, KernelClock.now()));
        }
        for (int id : present) {
            Program program = programs.get(id);
            Capture capture = mayOpen && (allDetails || program == null || !program.complete) ? taker.take(id) : null;
            if (capture != null) {
                program = programs.computeIfAbsent(
                        id, first -> new Program(id, capture.info().tag()));
                details.write(program, capture, KernelClock.now());
            }
            if (program != null && !program.namedInChunk) {
                program.namedInChunk = true;
                inventory.emitNow(summary(inventory, program));
            }
        }
        known.removeAll(Set.copyOf(present));
        forget(known);
    }

    /** Drops programs that are gone. Their unload may still be on its way, so they get until the next listing. */
    private void forget(Set<Integer> gone) {
        missingLastTime.retainAll(gone);
        programs.keySet().removeAll(missingLastTime);
        missingLastTime = gone;
    }

    private static RecordWriter summary(Output output, Program program) {
        return output.newRecord()
                .set("programId", program.id)
                .set("programName", program.name)
                .set("programType", program.type)
                .set("tag", program.tag)
                .set("btfId", program.btfId)
                .set("btfDataId", program.btfDataId)
                .set("loaderPid", program.loaderPid)
                .set("loaderName", program.loaderName)
                .set("complete", program.complete)
                .set("own", program.own);
    }
}
