package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.explain.SlowestEvents;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "explain", header = "Show where the time of the slowest requests, or events of a type, went.")
final class ExplainCommand extends PrintingCommand {
    private static final int MOST_SUGGESTED = 8;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "EVENT_TYPE",
            description =
                    "Any type with a duration, such as your own event or jdk.GCPhasePause (default: kernel.Request).")
    String type = RequestEvents.REQUEST.name();

    @CommandLine.Option(names = "--top", paramLabel = "N", description = "How many events (default: 5).")
    int top = 5;

    @CommandLine.Option(
            names = "--group-by",
            paramLabel = "FIELD",
            description = "Add up the slowest events of each value of a field, or of 'thread'.")
    @Nullable
    String groupField;

    @CommandLine.Mixin
    EventFilter filter = new EventFilter();

    @CommandLine.Mixin
    TimeWindow window = new TimeWindow();

    @Override
    public Integer call() throws RecordingException {
        if (top < 1) {
            Console.warn("Cannot show " + top + " events. Give --top a number from 1 up.");
            return CommandLine.ExitCode.USAGE;
        }
        Explanation explanation = read(2, this::explain);
        if (json) {
            Terminal.printJson(explanation::write);
        } else {
            Terminal.print(explanation.text());
        }
        return 0;
    }

    private Explanation explain(EventSource recording) throws RecordingException {
        Interval time = window.in(recording);
        RecordingSummary summary = new RecordingSummary(Interval.Span.ALWAYS);
        SlowestEvents found =
                new SlowestEvents(type, top, event -> event.touches(time) && filter.fits(event), groupField);
        recording.read(summary.and(found));
        String resolved = resolve(found, summary);
        requireFields(found.fields(), resolved);
        return new Explanation(recording, summary, found.of(resolved), groupField, found.groupsOf(resolved));
    }

    private void requireFields(List<String> known, String resolved) throws RecordingException {
        for (String field : Stream.concat(
                        filter.conditions.stream().map(EventFilter.Condition::field), Stream.ofNullable(groupField))
                .toList()) {
            if (!known.contains(field)) {
                throw new RecordingException(
                        "Cannot choose or group events by '" + field + "': " + Formats.name(resolved)
                                + " has no such field. " + Spelling.didYouMean(field, known) + "It has "
                                + known.stream().map(Formats::name).collect(Collectors.joining(", ")) + ".");
            }
        }
    }

    private String resolve(SlowestEvents found, RecordingSummary summary) throws RecordingException {
        List<String> types = found.typesWithDuration();
        List<String> matching = found.matchingTypes();
        if (matching.size() == 1) {
            return matching.get(0);
        }
        String cause = found.hasMatchingEvents() && matching.isEmpty()
                ? "its events have no duration. "
                : matching.isEmpty()
                        ? "it has no such event, so check the type's name, threshold and enabled setting. "
                                + Spelling.didYouMean(type, types)
                        : "several types have that name. ";
        if (matching.isEmpty() && type.equals(RequestEvents.REQUEST.name())) {
            long counted = summary.requestTotals().count();
            cause = counted > 0
                    ? "it counts " + Formats.count(counted, "request")
                            + ", but none has an event. Lower requests=, which is 10ms by default. "
                    : "it has no request. The agent finds them in Tomcat, Jetty and the JDK's HttpServer, unless their packages were renamed; elsewhere use method=. ";
        }
        List<String> choices = matching.isEmpty() ? types : matching;
        throw new RecordingException("Cannot explain '" + type + "' in " + file + ": " + cause
                + (choices.isEmpty()
                        ? "No event in it has a duration."
                        : "Try one of "
                                + choices.stream()
                                        .limit(MOST_SUGGESTED)
                                        .map(Formats::name)
                                        .collect(Collectors.joining(", "))
                                + "; 'jfr summary' lists all types."));
    }
}
