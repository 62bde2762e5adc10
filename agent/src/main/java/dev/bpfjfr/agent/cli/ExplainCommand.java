package dev.bpfjfr.agent.cli;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.agent.emitter.Console;
import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.RecordingException;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.explain.Breakdown;
import dev.bpfjfr.jmc.explain.Breakdown.Part;
import dev.bpfjfr.jmc.explain.Explainer;
import dev.bpfjfr.jmc.explain.Slowest;
import dev.bpfjfr.layout.Json;
import dev.bpfjfr.linux.Spelling;
import java.io.IOException;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import org.openjdk.jmc.common.item.ItemFilters;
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
    public Integer call() throws RecordingException {
        if (top < 1) {
            Console.warn("Cannot show " + top + " events. Give --top a number from 1 up.");
            return CommandLine.ExitCode.USAGE;
        }
        Evidence evidence = new Evidence(load().events());
        Slowest slowest = Slowest.of(evidence, resolve(evidence), top);
        Explainer explainer = new Explainer(evidence);
        List<Breakdown> breakdowns =
                slowest.events().stream().map(explainer::explain).toList();
        if (json) {
            System.out.println(Terminal.json(out -> write(out, slowest, breakdowns, explainer.caveats())));
            return 0;
        }
        List<String> paragraphs = new ArrayList<>();
        paragraphs.add("The slowest " + breakdowns.size() + " of "
                + Words.count(slowest.count(), Words.name(slowest.type()) + " event") + ". The median is "
                + Words.duration(slowest.medianNanos()) + ".");
        breakdowns.forEach(breakdown -> paragraphs.add(heading(breakdown) + "\n" + Equation.of(breakdown)));
        breakdowns.stream()
                .flatMap(breakdown -> breakdown.notes().stream())
                .distinct()
                .forEach(note -> paragraphs.add(Terminal.wrap("", note)));
        explainer.caveats().forEach(caveat -> paragraphs.add(Terminal.wrap("", caveat)));
        Terminal.print(String.join("\n\n", paragraphs));
        return 0;
    }

    /** As in the {@code jfr} tool, the last part of a name will do. */
    private String resolve(Evidence evidence) throws RecordingException {
        List<String> types = Slowest.typesWithDuration(evidence);
        List<String> ending =
                types.stream().filter(name -> name.endsWith("." + type)).toList();
        if (types.contains(type)) {
            return type;
        } else if (ending.size() == 1) {
            return ending.get(0);
        }
        String cause = evidence.events()
                                .apply(ItemFilters.typeMatches("(.*\\.)?" + Pattern.quote(type)))
                                .hasItems()
                        && ending.isEmpty()
                ? "its events have no duration. "
                : ending.isEmpty()
                        ? "it has no such event, so check the type's name, threshold and enabled setting. "
                                + Spelling.didYouMean(type, types)
                        : "several types have that name. ";
        List<String> choices = ending.isEmpty() ? types : ending;
        throw new RecordingException("Cannot explain '" + type + "' in " + file + ": " + cause
                + (choices.isEmpty()
                        ? "No event in it has a duration."
                        : "Try one of "
                                + choices.stream()
                                        .limit(MOST_SUGGESTED)
                                        .map(Words::name)
                                        .collect(Collectors.joining(", "))
                                + "; 'jfr summary' lists all types."));
    }

    private static String heading(Breakdown breakdown) {
        return Words.time(breakdown.start())
                + (breakdown.thread() == null ? "" : " on " + breakdown.thread())
                + breakdown.fields().entrySet().stream()
                        .limit(MOST_FIELDS)
                        .map(field -> ", " + Words.name(field.getKey()) + " = " + Words.name(field.getValue()))
                        .collect(Collectors.joining());
    }

    private static void write(JsonWriter out, Slowest slowest, List<Breakdown> breakdowns, List<String> caveats)
            throws IOException {
        out.beginObject().name("type").value(slowest.type());
        out.name("count").value(slowest.count()).name("medianNanos").value(slowest.medianNanos());
        Json.writeTexts(out.name("caveats"), caveats);
        Json.writeObjects(out.name("events"), breakdowns, (json, event) -> {
            json.name("startTime").value(Instant.ofEpochSecond(0, event.start()).toString());
            json.name("nanos").value(event.nanos()).name("thread").value(event.thread());
            json.name("fields").beginObject();
            for (Map.Entry<String, String> field : event.fields().entrySet()) {
                json.name(field.getKey()).value(field.getValue());
            }
            Json.writeObjects(json.endObject().name("parts"), event.parts(), ExplainCommand::write);
            Json.writeTexts(json.name("notes"), event.notes());
        });
        out.endObject();
    }

    private static void write(JsonWriter json, Part part) throws IOException {
        json.name("source").value(part.source()).name("description").value(part.description());
        json.name("nanos").value(part.nanos()).name("awakeNanos").value(part.awakeNanos());
        json.name("frame").value(part.frame());
    }
}
