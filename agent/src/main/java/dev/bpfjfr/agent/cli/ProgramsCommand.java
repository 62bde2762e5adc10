package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.ProgramCells;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.time.Instant;
import java.time.ZoneId;
import java.time.format.DateTimeFormatter;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "programs", header = "List the BPF programs in a recording, costliest first.")
final class ProgramsCommand extends PrintingCommand {
    private static final int MOST_EXPLAINED = 3;
    private static final double WORTH_EXPLAINING = 0.005;
    private static final DateTimeFormatter TIME =
            DateTimeFormatter.ofPattern("yyyy-MM-dd HH:mm:ss", Locale.ROOT).withZone(ZoneId.systemDefault());

    @CommandLine.Option(
            names = "--all",
            description = "Give bpfjfr's own programs a row each, and print long lists in full.")
    boolean all;

    @Override
    public Integer call() throws RecordingException {
        ProgramCatalog catalog = catalog();
        if (json) {
            Terminal.printJson(out -> write(out, catalog));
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
            List<RecordedProgram> listed = all ? catalog.ranked() : catalog.ranked(false);
            paragraphs.add(
                    listed.isEmpty() ? "The recording names no BPF program but bpfjfr's own." : table(catalog, listed));
            String folded = all ? null : ProgramCells.builtIn(catalog);
            if (folded != null) {
                paragraphs.add(folded + ". --all lists them.");
            }
            paragraphs.add(
                    catalog.totalSamples() == 0
                            ? "The JVM was not sampled. Record with cost=on, and leave bpf.ProgramSample enabled."
                            : "JVM CPU is a share of " + catalog.totalSamples()
                                    + " samples of the JVM's threads. Runs are the whole host's.");
        }
        paragraphs.addAll(English.each(Phrases.caveats(catalog)));
        Terminal.print(String.join("\n\n", paragraphs));
        return 0;
    }

    private String verdict(ProgramCatalog catalog, RecordedProgram program) {
        StringBuilder text = new StringBuilder(Terminal.oneLine(program.name()) + " (id " + program.id() + "), loaded");
        text.append(loader(program) == null ? "" : " by " + loader(program));
        text.append(
                program.loadedAt() == null
                        ? " earlier"
                        : " at " + TIME.format(Instant.ofEpochSecond(0, program.loadedAt())));
        text.append(program.holders().isEmpty() ? "" : ", held by " + cells().holders(program));
        text.append(program.attachments().isEmpty() ? "" : ", attached to " + cells().attachments(program));
        text.append(",\ntakes ")
                .append(Formats.percent(requireNonNull(catalog.share(program))))
                .append(" of the JVM's CPU time");
        return program.hottestLine()
                .map(cost -> text + ", " + Formats.percent((double) cost.samples() / program.samples()) + " of it at "
                        + Terminal.oneLine(cost.line().file()) + ":"
                        + cost.line().number() + ":\n    "
                        + Terminal.oneLine(cost.line().source()))
                .orElse(text + ".");
    }

    private static @Nullable String loader(RecordedProgram program) {
        return English.ofNullable(Phrases.loader(program));
    }

    private static @Nullable String timestamp(@Nullable Long epochNanos) {
        return epochNanos == null ? null : Instant.ofEpochSecond(0, epochNanos).toString();
    }

    private ProgramCells cells() {
        return all ? ProgramCells.FULL : ProgramCells.SHORT;
    }

    private String table(ProgramCatalog catalog, List<RecordedProgram> programs) {
        List<List<String>> rows = new ArrayList<>();
        rows.add(List.of(
                "ID", "NAME", "TYPE", "JVM CPU", "RUNS", "EACH", "LOADED BY", "ATTACHED TO", "HELD BY", "PINNED AT"));
        for (RecordedProgram program : programs) {
            Double share = catalog.share(program);
            rows.add(Stream.of(
                            program.id(),
                            Objects.toString(program.name(), "-") + (program.unloadedAt() == null ? "" : " (gone)"),
                            program.type(),
                            share == null ? null : Formats.percent(share),
                            catalog.hasRuns() ? (Long) program.runCount() : null,
                            program.runCount() == 0
                                    ? null
                                    : Formats.duration((double) program.runNanos() / program.runCount()),
                            loader(program),
                            cells().attachments(program),
                            cells().holders(program),
                            cells().pins(program))
                    .map(Terminal::oneLine)
                    .toList());
        }
        boolean anyHeld = programs.stream()
                .anyMatch(program ->
                        !program.holders().isEmpty() || !program.pins().isEmpty());
        return Terminal.table(anyHeld ? "rllrrrllll" : "rllrrrll", rows);
    }

    private static void write(JsonWriter out, ProgramCatalog catalog) throws IOException {
        out.beginObject().name("totalSamples").value(catalog.totalSamples());
        Json.writeTexts(out.name("caveats"), English.each(Phrases.caveats(catalog)));
        Json.writeObjects(out.name("programs"), catalog.ranked(), (json, program) -> {
            json.name("id").value(program.id()).name("name").value(program.name());
            json.name("type").value(program.type()).name("tag").value(program.tag());
            json.name("loaderName")
                    .value(program.loaderName())
                    .name("loaderPid")
                    .value(program.loaderPid());
            json.name("own").value(program.own()).name("builtIn").value(program.builtIn());
            json.name("loaded").value(timestamp(program.loadedAt()));
            json.name("unloaded").value(timestamp(program.unloadedAt()));
            Json.writeTexts(json.name("attachments"), program.attachments());
            json.name("omittedAttachments").value(program.omittedAttachments());
            writeHoldersAndPins(json, program);
            Json.writeTexts(json.name("maps"), program.maps());
            json.name("runCount").value(catalog.hasRuns() ? (Long) program.runCount() : null);
            json.name("runTimeNanos").value(catalog.hasRuns() ? (Long) program.runNanos() : null);
            json.name("samples").value(catalog.totalSamples() > 0 ? (Long) program.samples() : null);
            json.name("share").value(catalog.share(program));
        });
        out.endObject();
    }

    /** Null and not empty, because finding none does not show that there are none. */
    private static void writeHoldersAndPins(JsonWriter out, RecordedProgram program) throws IOException {
        if (program.holders().isEmpty()) {
            out.name("holders").nullValue();
        } else {
            Json.writeObjects(out.name("holders"), program.holders(), (json, holder) -> {
                json.name("name").value(holder.name());
                json.name("pid").value(holder.pid()).name("hostPid").value(holder.hostPid());
            });
        }
        if (program.pins().isEmpty()) {
            out.name("pins").nullValue();
        } else {
            Json.writeTexts(out.name("pins"), program.pins());
        }
    }
}
