package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The fields that the plugin adds to the agent's events, so that JMC's own page types can show them in words. */
public final class AddedFields {
    public static final Field WAITED_FOR = Field.text("waitedFor", "Waited For", "The culprit, file, peer or cgroup");
    public static final Field MAIN_CAUSE = Field.text("mainCause", "Main Cause", "What most of its time went to");
    public static final Field PROGRAM = Field.text("program", "Program", "Its name, or its id if it has none");
    public static final Field ATTACHED_TO =
            Field.text("attachedTo", "Attached To", "The kind and target of each attachment");
    public static final Field MAP_NAMES =
            Field.text("mapNames", "Map Names", "Each map's name, type and size in entries");

    /** @param value is given the event as it was recorded */
    record Added(Field field, Function<Event, @Nullable String> value) {}

    private static final Set<Field> TIMES = Set.of(
            KernelEvents.ON_CPU_TIME,
            KernelEvents.RUN_QUEUE_TIME,
            KernelEvents.BLOCKED_TIME,
            KernelEvents.IDLE_TIME,
            RequestEvents.QUEUE_TIME);

    private AddedFields() {}

    /**
     * A twin of a field, for a page to sum. JMC cannot sum one that some events lack, and calls the sum of a {@code count} "Total
     * Total Count".
     */
    public static Field summable(Field field) {
        if (field.unit() == Unit.NANOSECONDS) {
            return Field.number(
                    field.name() + "Measured",
                    "Measured " + field.label(),
                    "That time, or 0 if it was not measured",
                    field.unit());
        }
        return field.equals(AgentEvents.LOSS_COUNT)
                ? Field.integer("countedRecords", "Counted Records", "The count, or 0 if nothing counted them")
                : Field.integer("waitCount", "Waits", "How many there were");
    }

    /** The fields of a type that get such a twin. */
    static List<Field> summed(Layout type) {
        if (type.equals(AgentEvents.DATA_LOSS) || type.equals(WaitEvents.SUMMARY)) {
            return List.of(type.equals(AgentEvents.DATA_LOSS) ? AgentEvents.LOSS_COUNT : WaitEvents.COUNT);
        }
        return type.fields().stream()
                .flatMap(field -> TIMES.stream().filter(time -> time.name().equals(field.name())))
                .toList();
    }

    static List<Added> texts(Layout type) {
        List<Added> added = new ArrayList<>();
        Stream.of(StallCause.values())
                .filter(cause -> cause.layout().equals(type))
                .forEach(cause -> added.add(new Added(WAITED_FOR, event -> event.text(cause.subject()))));
        if (type.fields().stream().anyMatch(field -> field.name().equals(ProgramEvents.PROGRAM_NAME.name()))) {
            added.add(new Added(PROGRAM, AddedFields::program));
        }
        if (type.equals(ProgramEvents.PROGRAM)) {
            added.add(new Added(ATTACHED_TO, event -> String.join(", ", RecordedProgram.attachmentsIn(event))));
            added.add(new Added(MAP_NAMES, event -> String.join(", ", RecordedProgram.mapsIn(event))));
        }
        return added;
    }

    private static String program(Event event) {
        String name = event.text(ProgramEvents.PROGRAM_NAME);
        return name == null || name.isEmpty() ? "(unnamed, id " + event.number(ProgramEvents.PROGRAM_ID) + ")" : name;
    }
}
