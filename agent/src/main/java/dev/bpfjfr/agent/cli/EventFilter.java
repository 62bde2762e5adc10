package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.explain.SlowestEvents;
import dev.bpfjfr.linux.Glob;
import java.util.ArrayList;
import java.util.List;
import picocli.CommandLine;

/** The options that choose among the events of a type. */
final class EventFilter {
    record Condition(String field, Glob pattern) {}

    static final class ConditionConverter implements CommandLine.ITypeConverter<Condition> {
        @Override
        public Condition convert(String text) {
            int equals = text.indexOf('=');
            if (equals < 1) {
                throw new CommandLine.TypeConversionException(
                        "'" + text + "' is no condition. Give a field and a pattern, as path=/orders/*.");
            }
            return new Condition(text.substring(0, equals), new Glob(text.substring(equals + 1)));
        }
    }

    @CommandLine.Option(
            names = "--where",
            paramLabel = "FIELD=GLOB",
            converter = ConditionConverter.class,
            description = "Only events whose field, or 'thread', fits a pattern with *. May be repeated.")
    List<Condition> conditions = new ArrayList<>();

    boolean fits(Event event) {
        for (Condition condition : conditions) {
            String value = SlowestEvents.valueOf(event, condition.field);
            if (value == null || !condition.pattern.test(value)) {
                return false;
            }
        }
        return true;
    }
}
