package dev.bpfjfr.analysis.programs;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The BPF programs of a recording. */
public final class ProgramCatalog implements EventSink {
    /** A reason why tracking programs or measuring their cost was off, or worked only in part. */
    public record Limitation(String feature, String reason) {}

    private static final Comparator<RecordedProgram> COSTLIEST_FIRST = Comparator.comparingLong(
                    RecordedProgram::samples)
            .thenComparingLong(RecordedProgram::runNanos)
            .reversed()
            .thenComparingInt(RecordedProgram::id);

    private final Map<Long, RecordedProgram> programs = new HashMap<>();
    private final FirstSeen<Limitation> limitations = new FirstSeen<>();
    private final FirstSeen<String> lossySources = new FirstSeen<>();
    private long totalSamples;
    private boolean hasRuns;

    @Override
    public Consumer<Event> forType(String type) {
        return Map.of(
                        ProgramEvents.LOAD.name(), ofProgram(RecordedProgram::load),
                        ProgramEvents.PROGRAM.name(), ofProgram(RecordedProgram::describe),
                        ProgramEvents.REFERENCES.name(), ofProgram(RecordedProgram::addReferences),
                        ProgramEvents.UNLOAD.name(), ofProgram(RecordedProgram::unload),
                        ProgramEvents.FUNCTION.name(),
                                ofProgram((program, event) ->
                                        program.function(event).describe(event)),
                        ProgramEvents.STATISTICS.name(), ofProgram(this::addRuns),
                        ProgramEvents.SAMPLE.name(), ofProgram(RecordedProgram::addSample),
                        ProgramEvents.SAMPLE_COUNT.name(),
                                event -> totalSamples += event.numberOr(ProgramEvents.SAMPLES, 0),
                        AgentEvents.FEATURE.name(), this::addStatus,
                        AgentEvents.DATA_LOSS.name(), this::addLoss)
                .getOrDefault(type, IGNORE);
    }

    private Consumer<Event> ofProgram(BiConsumer<RecordedProgram, Event> action) {
        return event -> {
            Long id = event.number(ProgramEvents.PROGRAM_ID);
            if (id != null) {
                action.accept(programs.computeIfAbsent(id, first -> new RecordedProgram(id.intValue())), event);
            }
        };
    }

    private void addRuns(RecordedProgram program, Event statistics) {
        program.addRuns(statistics);
        hasRuns |= program.runCount() > 0;
    }

    private void addStatus(Event status) {
        String feature = String.valueOf(status.text(AgentEvents.FEATURE_NAME));
        String reason = status.text(AgentEvents.REASON);
        if (reason != null && (feature.equals(FeatureNames.PROGRAMS) || feature.equals(FeatureNames.COST))) {
            limitations.add(new Limitation(feature, reason), status.start());
        }
    }

    private void addLoss(Event loss) {
        String source = String.valueOf(loss.text(AgentEvents.LOSS_SOURCE));
        if (source.startsWith(FeatureNames.PROGRAMS)
                || source.equals(FeatureNames.COST)
                || source.equals(ProgramEvents.SAMPLE.name())) {
            lossySources.add(source, loss.start());
        }
    }

    /** By what they cost the JVM, and then by what they cost the host. */
    public List<RecordedProgram> ranked() {
        return programs.values().stream().sorted(COSTLIEST_FIRST).toList();
    }

    /** Those of {@link #ranked} that are, or are not, {@linkplain RecordedProgram#builtIn built in}. */
    public List<RecordedProgram> ranked(boolean builtIn) {
        return ranked().stream().filter(program -> program.builtIn() == builtIn).toList();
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
        return share(List.of(program));
    }

    public @Nullable Double share(List<RecordedProgram> together) {
        long samples = together.stream().mapToLong(RecordedProgram::samples).sum();
        return totalSamples == 0 ? null : (Double) Math.min(1, (double) samples / totalSamples);
    }

    public List<Limitation> limitations() {
        return limitations.inOrder();
    }

    /** The features and event types about programs that lost records. */
    public List<String> lossySources() {
        return lossySources.inOrder();
    }

    /** The programs with this id or name, costliest first. */
    public List<RecordedProgram> find(String idOrName) {
        return ranked().stream()
                .filter(program -> idOrName.equals(program.name()) || idOrName.equals(Integer.toString(program.id())))
                .toList();
    }

    /** Whether events of that type say what a program is, as opposed to what it cost in some time. */
    public static boolean describesPrograms(String type) {
        return Stream.of(
                        ProgramEvents.LOAD,
                        ProgramEvents.UNLOAD,
                        ProgramEvents.PROGRAM,
                        ProgramEvents.REFERENCES,
                        ProgramEvents.FUNCTION,
                        AgentEvents.FEATURE)
                .anyMatch(layout -> layout.name().equals(type));
    }
}
