package dev.bpfjfr.jmc.pages;

import dev.bpfjfr.jmc.parser.Counts;
import dev.bpfjfr.jmc.parser.Declarations;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.layout.Field;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.openjdk.jmc.common.unit.UnitLookup;

/** An attribute of events, as the state of a JMC page names it. */
record Column(String attribute, String contentType) {
    static final Column START = new Column("startTime", "timestamp");
    static final Column DURATION = new Column("duration", "timespan");
    static final Column THREAD = new Column("eventThread", "thread");
    static final Column TYPE = new Column("(eventType)", "type");

    private static final Set<String> SHORT_TEXTS = Stream.of(
                    Fields.CAUSE,
                    Fields.DETAIL,
                    Fields.SYSCALL,
                    Fields.STOP_KIND,
                    KernelEvents.TCP_STATE,
                    ProgramEvents.PROGRAM_TYPE,
                    ProgramEvents.LOADER_NAME,
                    Fields.CULPRIT_NAME)
            .map(Field::name)
            .collect(Collectors.toSet());

    static Column of(Field field) {

        return new Column(
                field.name(),
                (Counts.includes(field) ? UnitLookup.NUMBER : Declarations.contentType(field)).getIdentifier());
    }

    /** In pixels. Without one, JMC gives each column the same, which cuts a path before its file's name. */
    int width() {
        if (!contentType.equals("text")) {
            return switch (contentType) {
                case "timestamp", "type" -> 170;
                case "thread" -> 240;
                default -> 110;
            };
        }
        return SHORT_TEXTS.contains(attribute) ? 130 : 480;
    }

    String id() {
        return attribute + ":" + contentType;
    }
}
