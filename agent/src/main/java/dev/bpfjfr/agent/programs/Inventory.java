package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.ProgramInfo;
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
    private final Map<Integer, Program> programs = new TreeMap<>();
    private final Surroundings surroundings = new Surroundings();
    private final Output output;
    private final DetailWriter details;
    private final Captures captures;
    private final boolean mayOpen;
    private final @Nullable CodeIndex index;
    private Set<Integer> missingLastTime = new HashSet<>();

    /** @param index to keep current, if samples are taken */
    Inventory(Captures captures, boolean mayOpen, @Nullable CodeIndex index, Context context) {
        this.captures = captures;
        this.mayOpen = mayOpen;
        this.index = index;
        output = context.output(ProgramLayouts.PROGRAM);
        details = new DetailWriter(context);
    }

    Collection<Program> programs() {
        return Collections.unmodifiableCollection(programs.values());
    }

    Program add(Change.Loaded change) {
        Program program = programs.computeIfAbsent(
                change.notice().id(), id -> new Program(id, change.notice().tag()));
        long time = change.notice().origin().time();
        program.loadedAt = time;
        // If it is complete already, a listing came across it first.
        if (!program.complete && change.capture() != null) {
            write(program, details.absorb(program, change.capture(), change.symbols(), time), time);
        } else if (!program.complete) {
            List<Code> code = Code.of(change.symbols());
            program.name = code.isEmpty() ? null : code.get(0).name();
            write(program, code, time);
        }
        return program;
    }

    private void write(Program program, List<Code> code, long time) {
        details.writeFunctions(program, code, time);
        if (code.stream().anyMatch(function -> function.address() != null) || program.functions.isEmpty()) {
            program.functions = code.stream().map(Code::withoutBulk).toList();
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

    /** For kernels that give no id with an unload. Null unless the tag leaves no doubt. */
    @Nullable
    Integer onlyMissing(String tag) throws BpfException {
        Set<Integer> present = mayOpen ? Set.copyOf(HostPrograms.ids()) : Set.of();
        List<Integer> missing = programs.values().stream()
                .filter(program -> program.tag.equals(tag) && !present.contains(program.id))
                .map(program -> program.id)
                .toList();
        return missing.size() == 1 ? missing.get(0) : null;
    }

    /** Makes sure that this chunk has the program's functions and names it, and returns them as fully as they are known. */
    List<Code> describeInChunk(Program program) throws BpfException {
        List<Code> code = program.fullFunctions.get();
        Capture capture = code == null ? captures.ofLoaded(program.id) : null;
        if (capture != null) {
            code = details.absorb(program, capture, List.of(), KernelClock.now());
        }
        code = code != null ? code : program.functions;
        if (!program.functionsInChunk || capture != null) {
            write(program, code, KernelClock.now());
        }
        if (program.attachments == null && !program.namedInChunk) {
            refresh(List.of(program), false);
        }
        name(program);
        return code;
    }

    void chunkBegan(boolean newRecording) throws BpfException {
        if (newRecording) {
            details.forgetWritten();
        }
        for (Program program : programs.values()) {
            program.namedInChunk = false;
            program.functionsInChunk = false;
        }
        list(newRecording);
    }

    /** Names each program that this chunk has not named as it is now. The kernel's list is the judge, as notices can be lost. */
    void list(boolean allDetails) throws BpfException {
        Set<Integer> present = new TreeSet<>(mayOpen ? HostPrograms.ids() : programs.keySet());
        for (int id : present) {
            Program known = programs.get(id);
            Capture capture = allDetails || known == null || !known.complete ? captures.ofLoaded(id) : null;
            long now = KernelClock.now();
            if (capture != null) {
                Program program = known != null ? known : discover(capture.info());
                write(program, details.absorb(program, capture, List.of(), now), now);
            } else if (allDetails && known != null) {
                details.writeFunctions(known, known.functions, now);
            }
        }
        refresh(
                programs.values().stream()
                        .filter(program -> present.contains(program.id))
                        .toList(),
                true);
        Set<Integer> gone = new HashSet<>(programs.keySet());
        gone.removeAll(present);
        // Their unload may still be on its way, so they get until the next listing.
        missingLastTime.stream().filter(gone::contains).forEach(id -> remove(id, KernelClock.now()));
        missingLastTime = gone;
    }

    private Program discover(ProgramInfo info) {
        Program program = new Program(info.id(), info.tag());
        program.loadedAt = KernelClock.fromBootTime(info.loadTime());
        programs.put(program.id, program);
        return program;
    }

    /** Looks at these programs' attachments and maps, and names those that are new or have changed. */
    void refresh(List<Program> some, boolean searchHost) throws BpfException {
        if (mayOpen && !some.isEmpty()) {
            surroundings.refresh(some, searchHost);
        }
        some.forEach(this::name);
    }

    private void name(Program program) {
        if (!program.namedInChunk) {
            program.namedInChunk = true;
            output.emitNow(program.describe(output)
                    .set("attachments", program.attachments)
                    .set("maps", program.maps));
        }
    }
}
