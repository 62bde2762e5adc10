package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.perf.SideBand;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.lang.ref.SoftReference;
import java.util.Collection;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** The host's programs as they are now, and the events that list them. */
final class Inventory {
    /** Whether a listing starts the {@link HostSearches}, and gives them a moment to end. */
    enum Searching {
        NONE,
        STARTED,
        AWAITED
    }

    private final Map<Integer, Program> programs = new TreeMap<>();
    private final ProgramLinks links = new ProgramLinks();
    private final HostSearches searches;
    private final Output output;
    private final Output referenceOutput;
    private final DetailWriter details;
    private final DetailReader detailReader;
    private final boolean mayOpen;
    private final @Nullable CodeIndex index;
    private Set<Integer> missingLastTime = new HashSet<>();

    /** @param index to keep current, if samples are taken */
    Inventory(DetailReader detailReader, boolean mayOpen, @Nullable CodeIndex index, FeatureContext context) {
        this.detailReader = detailReader;
        this.mayOpen = mayOpen;
        this.index = index;
        output = context.output(ProgramEvents.PROGRAM);
        referenceOutput = context.output(ProgramEvents.REFERENCES);
        details = new DetailWriter(context);
        searches = new HostSearches(context);
        if (mayOpen) {
            searches.start();
        }
    }

    Collection<Program> programs() {
        return Collections.unmodifiableCollection(programs.values());
    }

    Program add(ProgramChange.Loaded change, boolean own) {
        Program program = programs.computeIfAbsent(
                change.notice().id(), id -> new Program(id, change.notice().tag()));
        long time = change.notice().origin().time();
        program.loadedAt = time;
        program.loadSeen = true;
        program.own = own;
        // It may be complete already, if a listing found it before its load notice was read.
        if (!program.complete && change.capture() != null) {
            complete(program, change.capture(), change.symbols(), time);
        } else if (!program.complete) {
            List<FunctionCode> code = FunctionCode.of(change.symbols());
            program.name = code.isEmpty() ? null : code.get(0).name();
            write(program, code, time);
        }
        return program;
    }

    private List<FunctionCode> complete(
            Program program, ProgramDetails capture, List<SideBand.Symbol> symbols, long time) {
        List<FunctionCode> code = details.absorb(program, capture, symbols, time);
        write(program, code, time);
        // Only now, so that the next listing makes up for what a full heap has cut short.
        program.complete = true;
        return code;
    }

    private void write(Program program, List<FunctionCode> code, long time) {
        details.writeFunctions(program, code, time);
        if (code.stream().anyMatch(function -> function.address() != null) || program.functions.isEmpty()) {
            program.functions = code.stream().map(FunctionCode::withoutBulk).toList();
        }
        if (index != null) {
            program.fullFunctions = new SoftReference<>(code);
            index.add(program);
        }
    }

    @Nullable
    Program remove(int id, long time) {
        Program program = programs.remove(id);
        if (program != null) {
            program.unloadedAt = time;
        }
        if (program != null && index != null) {
            index.retire(program, time);
        }
        return program;
    }

    /** For kernels that give no id with an unload: the one program with that tag which is gone, or null. */
    @Nullable
    Integer onlyMissing(String tag) throws BpfException {
        Set<Integer> present = mayOpen ? Set.copyOf(HostPrograms.ids()) : Set.of();
        List<Integer> missing = programs.values().stream()
                .filter(program -> program.tag.equals(tag) && !present.contains(program.id))
                .map(program -> program.id)
                .toList();
        return missing.size() == 1 ? missing.get(0) : null;
    }

    /** Makes sure that this chunk lists the program and its functions, and returns the functions in all known detail. */
    List<FunctionCode> describeInChunk(Program program) throws BpfException {
        List<FunctionCode> code = program.fullFunctions.get();
        boolean wasOmitted = program.omitsDetails();
        program.sampled = true;
        // Its BTF was not kept, and the listing has yet to point to it.
        program.listedInChunk &= !wasOmitted;
        ProgramDetails capture = code == null || wasOmitted ? detailReader.ofLoaded(program.id) : null;
        if (capture != null) {
            code = complete(program, capture, List.of(), KernelClock.now());
        }
        code = code != null ? code : program.functions;
        if (!program.functionsInChunk) {
            write(program, code, KernelClock.now());
        }
        if (program.links == null && !program.listedInChunk) {
            refresh(List.of(program));
        }
        if (!program.listedInChunk) {
            name(program);
        }
        return code;
    }

    void chunkBegan(boolean newRecording) throws BpfException {
        if (newRecording) {
            details.forgetWritten();
        }
        for (Program program : programs.values()) {
            program.listedInChunk = false;
            program.functionsInChunk = false;
            program.references = References.NONE;
        }
        // Unless a recording begins, the chunk before has just ended with a search.
        list(newRecording, newRecording ? Searching.AWAITED : Searching.NONE);
    }

    /** Writes a {@code bpf.Program} for each program that is new or changed. Notices can be lost, so this asks the kernel. */
    void list(boolean allDetails, Searching searching) throws BpfException {
        Set<Integer> present = new TreeSet<>(mayOpen ? HostPrograms.ids() : programs.keySet());
        for (int id : present) {
            Program known = programs.get(id);
            boolean needsDetails = known == null || !known.complete || (allDetails && !known.omitsDetails());
            ProgramDetails capture = needsDetails ? detailReader.ofLoaded(id) : null;
            long now = KernelClock.now();
            if (capture != null) {
                Program program = known != null ? known : discover(capture.info());
                complete(program, capture, List.of(), now);
            } else if (allDetails && known != null) {
                details.writeFunctions(known, known.functions, now);
            }
        }
        List<Program> listed = programs.values().stream()
                .filter(program -> present.contains(program.id))
                .toList();
        if (mayOpen && !listed.isEmpty()) {
            if (searching != Searching.NONE) {
                searches.request(listed, listed);
            }
            links.refresh(listed, true);
            if (searching == Searching.AWAITED) {
                searches.await();
            }
        }
        listed.forEach(this::name);
        Set<Integer> gone = new HashSet<>(programs.keySet());
        gone.removeAll(present);
        // The notice of an unload may still be in a ring, so a program is removed only if two listings lack it.
        missingLastTime.stream().filter(gone::contains).forEach(id -> remove(id, KernelClock.now()));
        missingLastTime = gone;
    }

    private Program discover(ProgramInfo info) {
        Program program = new Program(info.id(), info.tag());
        program.loadedAt = KernelClock.fromBootTime(info.loadTime());
        programs.put(program.id, program);
        return program;
    }

    /** Looks at these programs' attachments and maps, and lists those that are new or have changed. */
    void refresh(List<Program> some) throws BpfException {
        if (mayOpen && !some.isEmpty()) {
            searches.request(some, programs.values());
            links.refresh(some, false);
        }
        some.forEach(this::name);
    }

    /** Lists again the programs for which a search that has ended since found something else. */
    void takeFindings() {
        if (searches.takeNews()) {
            programs.values().stream()
                    .filter(program -> program.listedInChunk && !missingLastTime.contains(program.id))
                    .forEach(this::name);
        }
    }

    private void name(Program program) {
        ProgramLists lists = searches.listsOf(program);
        if (!program.listedInChunk || !lists.equals(program.listed)) {
            output.emitNow(lists.addTo(program.describe(output)));
            program.listedInChunk = true;
            program.listed = lists;
        }
        References references = searches.referencesOf(program);
        if (!references.equals(program.references)) {
            referenceOutput.emitNow(references.addTo(referenceOutput
                    .newRecord()
                    .set(ProgramEvents.PROGRAM_ID, program.id)
                    .set(ProgramEvents.PROGRAM_NAME, program.name)));
            program.references = references;
        }
    }
}
