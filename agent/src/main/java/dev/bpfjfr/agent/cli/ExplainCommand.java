package dev.bpfjfr.agent.cli;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.explain.SlowestEvents;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.report.Term;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "explain", header = "Show where the time of the slowest events of a type went.")
final class ExplainCommand extends RecordingCommand {
    private static final int MOST_SUGGESTED = 8;
    private static final int MOST_FIELDS = 4;

    @Parameters(
            index = "1",
            paramLabel = "EVENT_TYPE",
            description = "Any type with a duration, such as your own request event or jdk.GCPhasePause.")
    String type = "";

    @CommandLine.Option(names = "--top", paramLabel = "N", description = "How many events (default: 5).")
    int top = 5;

    @Override
    public Integer call() throws RecordingException, InterruptedException {
        if (top < 1) {
            Console.warn("Cannot show " + top + " events. Give --top a number from 1 up.");
            return CommandLine.ExitCode.USAGE;
        }
        RecordingModel.Builder model = new RecordingModel.Builder();
        SlowestEvents found = new SlowestEvents(type, top);
        read(model.and(found));
        SlowestEvents.Result slowest = found.of(resolve(found));
        Explainer explainer = new Explainer(model.build());
        List<String> caveats = English.each(explainer.caveats());
        List<Breakdown> breakdowns =
                slowest.events().stream().map(explainer::explain).toList();
        if (json) {
            System.out.println(Terminal.json(out -> write(out, slowest, breakdowns, caveats)));
            return 0;
        }
        List<String> paragraphs = new ArrayList<>();
        paragraphs.add("The slowest " + breakdowns.size() + " of "
                + Formats.count(slowest.count(), Formats.name(slowest.type()) + " event") + ". The median is "
                + Formats.duration(slowest.medianNanos()) + ".");
        breakdowns.forEach(breakdown -> paragraphs.add(heading(breakdown.event()) + "\n"
                + Equation.of(breakdown.event().nanos(), Term.of(breakdown))));
        breakdowns.stream()
                .flatMap(breakdown -> breakdown.notes().stream())
                .distinct()
                .forEach(note -> paragraphs.add(Terminal.wrap("", English.of(note))));
        caveats.forEach(caveat -> paragraphs.add(Terminal.wrap("", caveat)));
        Terminal.print(String.join("\n\n", paragraphs));
        return 0;
    }

    private String resolve(SlowestEvents found) throws RecordingException {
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

    private static String heading(Occurrence event) {
        return Formats.time(event.start())
                + (event.thread() == null ? "" : " on " + threadName(event))
                + event.fields().entrySet().stream()
                        .limit(MOST_FIELDS)
                        .map(field -> ", " + Formats.name(field.getKey()) + " = " + Formats.name(field.getValue()))
                        .collect(Collectors.joining());
    }

    private static @Nullable String threadName(Occurrence event) {
        return event.thread() == null ? null : Formats.name(event.thread().name());
    }

    private static void write(
            JsonWriter out, SlowestEvents.Result slowest, List<Breakdown> breakdowns, List<String> caveats)
            throws IOException {
        out.beginObject().name("type").value(slowest.type());
        out.name("count").value(slowest.count()).name("medianNanos").value(slowest.medianNanos());
        Json.writeTexts(out.name("caveats"), caveats);
        Json.writeObjects(out.name("events"), breakdowns, (json, breakdown) -> {
            Occurrence event = breakdown.event();
            json.name("startTime").value(Instant.ofEpochSecond(0, event.start()).toString());
            json.name("nanos").value(event.nanos()).name("thread").value(threadName(event));
            json.name("fields").beginObject();
            for (Map.Entry<String, String> field : event.fields().entrySet()) {
                json.name(field.getKey()).value(field.getValue());
            }
            Json.writeObjects(json.endObject().name("parts"), Term.of(breakdown), ExplainCommand::write);
            Json.writeTexts(json.name("notes"), English.each(breakdown.notes()));
        });
        out.endObject();
    }

    private static void write(JsonWriter json, Term part) throws IOException {
        json.name("source").value(part.source()).name("description").value(part.description());
        json.name("nanos").value(part.nanos()).name("awakeNanos").value(part.awakeNanos());
        json.name("frame").value(part.frame());
    }
}
