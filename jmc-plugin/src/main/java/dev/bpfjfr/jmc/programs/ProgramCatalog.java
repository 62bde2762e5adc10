package dev.bpfjfr.jmc.programs;

import dev.bpfjfr.jmc.RecordingException;
import dev.bpfjfr.jmc.Row;
import java.util.Base64;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItemCollection;

/** The BPF programs of a recording. */
public final class ProgramCatalog {
    private static final Comparator<RecordedProgram> COSTLIEST_FIRST = Comparator.comparingLong(
                    RecordedProgram::samples)
            .thenComparingLong(RecordedProgram::runNanos)
            .reversed()
            .thenComparingInt(RecordedProgram::id);

    private final IItemCollection recording;
    private final Map<Long, RecordedProgram> programs = new HashMap<>();
    private final long totalSamples;
    private final boolean hasRuns;

    public ProgramCatalog(IItemCollection recording) {
        this.recording = recording;
        Stream.concat(Row.of(recording, "bpf.ProgramLoad"), Row.of(recording, "bpf.Program"))
                .sorted(Comparator.comparingLong(Row::startTime))
                .forEach(event -> apply(event, RecordedProgram::describe));
        Row.of(recording, "bpf.ProgramUnload").forEach(event -> apply(event, RecordedProgram::unload));
        Row.of(recording, "bpf.Function")
                .forEach(event ->
                        apply(event, (program, row) -> program.function(row).describe(row)));
        Row.of(recording, "bpf.ProgramStatistics").forEach(event -> apply(event, RecordedProgram::addRuns));
        Row.of(recording, "bpf.ProgramSample").forEach(event -> apply(event, RecordedProgram::addSample));
        hasRuns = programs.values().stream().anyMatch(program -> program.runCount() > 0);
        totalSamples = Row.of(recording, "bpf.SampleCount")
                .mapToLong(event -> event.numberOr("samples", 0))
                .sum();
    }

    private void apply(Row event, BiConsumer<RecordedProgram, Row> action) {
        Long id = event.number("programId");
        if (id != null) {
            action.accept(programs.computeIfAbsent(id, first -> new RecordedProgram(id.intValue())), event);
        }
    }

    /** By what they cost the JVM, and then by what they cost the host. */
    public List<RecordedProgram> ranked() {
        return programs.values().stream().sorted(COSTLIEST_FIRST).toList();
    }

    /** All the CPU samples of the JVM's threads. 0 if cost was not measured. */
    public long totalSamples() {
        return totalSamples;
    }

    /** Whether the recording has the kernel's run counts and times. */
    public boolean hasRuns() {
        return hasRuns;
    }

    /** The program's share of the JVM's CPU time, from 0 to 1; null if that was not measured. */
    public @Nullable Double share(RecordedProgram program) {
        return totalSamples == 0 ? null : (Double) Math.min(1, (double) program.samples() / totalSamples);
    }

    /** What makes the picture incomplete: features that were off, and lost records. */
    public List<String> caveats() {
        Stream<String> off = Row.of(recording, "bpf.Feature")
                .filter(feature -> List.of("programs", "cost").contains(String.valueOf(feature.text("feature")))
                        && feature.text("reason") != null)
                .map(feature -> feature.text("feature") + ": " + feature.text("reason"));
        Stream<String> lost = Row.of(recording, "bpf.DataLoss")
                .map(loss -> String.valueOf(loss.text("source")))
                .filter(source ->
                        source.startsWith("programs") || source.equals("cost") || source.equals("bpf.ProgramSample"))
                .map(source -> "Some records of " + source + " were lost; see bpf.DataLoss.");
        return Stream.concat(off, lost).distinct().toList();
    }

    /** The programs with this id or name, costliest first. */
    public List<RecordedProgram> find(String idOrName) {
        return ranked().stream()
                .filter(program -> idOrName.equals(program.name()) || idOrName.equals(Integer.toString(program.id())))
                .toList();
    }

    /** The program's raw BTF. */
    public byte[] btf(RecordedProgram program) throws RecordingException {
        Long id = program.btfDataId();
        String problem = id == null
                ? "it has none, or was gone before it could be read. Record with programs=complete."
                : "it was in a chunk that this file does not have. Use a dump that reaches back to the program's load.";
        return Row.of(recording, "bpf.Btf")
                .filter(btf -> id != null && id.equals(btf.number("btfId")))
                .findAny()
                .map(btf -> Base64.getDecoder().decode(String.valueOf(btf.text("data"))))
                .orElseThrow(() ->
                        new RecordingException("Cannot find the BTF of program " + program.id() + ": " + problem));
    }
}
