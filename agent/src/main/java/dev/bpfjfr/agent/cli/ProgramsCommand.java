package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.jmc.RecordingException;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.programs.ProgramCatalog;
import dev.bpfjfr.jmc.programs.RecordedProgram;
import dev.bpfjfr.layout.Json;
import java.io.IOException;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import picocli.CommandLine.Command;

@Command(name = "programs", header = "List the BPF programs in a recording, costliest first.")
final class ProgramsCommand extends RecordingCommand {
    private static final int MOST_EXPLAINED = 3;
    private static final double WORTH_EXPLAINING = 0.005;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    @Override
    public Integer call() throws RecordingException {
        ProgramCatalog catalog = catalog();
        if (json) {
            System.out.println(Terminal.json(out -> write(out, catalog)));
            return 0;
        }
        List<String> paragraphs = new ArrayList<>();
        catalog.ranked().stream()
                .limit(MOST_EXPLAINED)
                .filter(program -> Objects.requireNonNullElse(catalog.share(program), 0.0) >= WORTH_EXPLAINING)
                .forEach(program -> paragraphs.add(verdict(catalog, program)));
        if (catalog.ranked().isEmpty()) {
            paragraphs.add("The recording names no BPF program.");
        } else {
            paragraphs.add(table(catalog));
            paragraphs.add(
                    catalog.totalSamples() == 0
                            ? "The JVM was not sampled. Record with cost=on, and leave bpf.ProgramSample enabled."
                            : "JVM CPU is a share of " + catalog.totalSamples()
                                    + " samples of the JVM's threads. Runs are the whole host's.");
        }
        paragraphs.addAll(catalog.caveats());
        Terminal.print(String.join("\n\n", paragraphs));
        return 0;
    }

    private static String verdict(ProgramCatalog catalog, RecordedProgram program) {
        StringBuilder text = new StringBuilder(Terminal.oneLine(program.name()) + " (id " + program.id() + "), loaded");
        text.append(program.loader() == null ? "" : " by " + program.loader());
        text.append(program.loaded() == null ? " earlier" : " at " + TIME.format(program.loaded()));
        text.append(
                program.attachments().isEmpty()
                        ? ""
                        : ", attached to " + Terminal.oneLine(String.join(" and ", program.attachments())));
        text.append(",\ntakes ")
                .append(Words.percent(requireNonNull(catalog.share(program))))
                .append(" of the JVM's CPU time");
        return program.hottestLine()
                .map(cost -> text + ", " + Words.percent((double) cost.samples() / program.samples()) + " of it at "
                        + Terminal.oneLine(cost.line().file()) + ":"
                        + cost.line().number() + ":\n    "
                        + Terminal.oneLine(cost.line().source()))
                .orElse(text + ".");
    }

    private static String table(ProgramCatalog catalog) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of("ID", "NAME", "TYPE", "JVM CPU", "RUNS", "EACH", "LOADED BY", "ATTACHED TO"));
        for (RecordedProgram program : catalog.ranked()) {
            Double share = catalog.share(program);
            rows.add(Stream.of(
                            program.id(),
                            Objects.toString(program.name(), "-") + (program.unloaded() == null ? "" : " (gone)"),
                            program.type(),
                            share == null ? null : Words.percent(share),
                            catalog.hasRuns() ? (Long) program.runCount() : null,
                            program.runCount() == 0
                                    ? null
                                    : Words.duration((double) program.runNanos() / program.runCount()),
                            program.loader(),
                            program.attachments().isEmpty() ? null : String.join(", ", program.attachments()))
                    .map(Terminal::oneLine)
                    .toList());
        }
        return Terminal.table("rllrrrll", rows);
    }

    private static void write(JsonWriter out, ProgramCatalog catalog) throws IOException {
        out.beginObject().name("totalSamples").value(catalog.totalSamples());
        Json.writeTexts(out.name("caveats"), catalog.caveats());
        Json.writeObjects(out.name("programs"), catalog.ranked(), (json, program) -> {
            json.name("id").value(program.id()).name("name").value(program.name());
            json.name("type").value(program.type()).name("tag").value(program.tag());
            json.name("loaderName")
                    .value(program.loaderName())
                    .name("loaderPid")
                    .value(program.loaderPid());
            json.name("own").value(program.own());
            json.name("loaded").value(Objects.toString(program.loaded(), null));
            json.name("unloaded").value(Objects.toString(program.unloaded(), null));
            Json.writeTexts(json.name("attachments"), program.attachments());
            Json.writeTexts(json.name("maps"), program.maps());
            json.name("runCount").value(catalog.hasRuns() ? (Long) program.runCount() : null);
            json.name("runTimeNanos").value(catalog.hasRuns() ? (Long) program.runNanos() : null);
            json.name("samples").value(catalog.totalSamples() > 0 ? (Long) program.samples() : null);
            json.name("share").value(catalog.share(program));
        });
        out.endObject();
    }
}
