package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.explain.SlowestEvents;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.linux.Glob;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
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

    @CommandLine.Option(
            names = "--from",
            paramLabel = "TIME",
            converter = Moment.Converter.class,
            description = "Only events that end after this: 14:03:20, 2026-03-01T14:03:20Z, 30s, or -30s from the end.")
    @Nullable
    Moment from;

    @CommandLine.Option(
            names = "--to",
            paramLabel = "TIME",
            converter = Moment.Converter.class,
            description = "Only events that start before this.")
    @Nullable
    Moment to;

    boolean needsExtent() {
        return (from != null && from.needsExtent()) || (to != null && to.needsExtent());
    }

    /** @param recording matters only if {@link #needsExtent} */
    Predicate<Event> in(Interval recording) throws RecordingException {
        long start = from == null ? Long.MIN_VALUE : from.in().applyAsLong(recording);
        long end = to == null ? Long.MAX_VALUE : to.in().applyAsLong(recording);
        if (start > end) {
            throw new RecordingException("Cannot choose events: --from is " + Formats.time(start)
                    + ", which is after --to, " + Formats.time(end) + ". Swap them.");
        }
        boolean anyTime = from == null && to == null;
        return event -> (anyTime || (event.end() >= start && event.start() <= end))
                && conditions.stream().allMatch(condition -> {
                    String value = SlowestEvents.valueOf(event, condition.field);
                    return value != null && condition.pattern.test(value);
                });
    }
}
