package dev.bpfjfr.analysis.report;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.ProgramCells;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * One file that needs no network. The recording's text enters it only as JSON, the script sets it only as text, and
 * the page's policy lets no other script run.
 */
public final class HtmlPage {
    private static final int MOST_PROGRAMS = 1000;
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");

    private HtmlPage() {}

    public static void write(Report report, Path out) throws RecordingException {
        try {
            if (Files.exists(out) && Files.isSameFile(out, report.file())) {
                throw new RecordingException(
                        "Cannot write " + out + ": it is the recording. Give --html another name.");
            }
            Files.write(out, page(report).getBytes(UTF_8));
        } catch (IOException e) {
            throw new RecordingException(
                    "Cannot write " + out + " (" + e.getClass().getSimpleName() + ": " + e.getMessage()
                            + "). Give --html a file in a directory that this user may write to.");
        }
    }

    private static String page(Report report) throws IOException {
        String script = resource("d3.min.js") + "\n" + resource("report.js");
        String data = Json.text(json -> {
            json.setHtmlSafe(true);
            writeData(json, report);
        });
        Map<String, String> slots =
                Map.of("style", resource("report.css"), "script", script, "scriptHash", hash(script), "data", data);
        // In one pass, so that nothing that fills a slot is taken for one.
        return SLOT.matcher(resource("report.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
    }

    private static void writeData(JsonWriter out, Report report) throws IOException {
        Coverage coverage = report.model().coverage();
        report.writeMembers(out.beginObject());
        out.name("name").value(report.name()).name("overview").value(report.overview());
        out.name("spanMicros").value((coverage.end() - coverage.start()) / 1000);
        Json.writeObjects(out.name("causes"), List.of(StallCause.values()), (json, cause) -> {
            json.name("label").value(cause.legend().label());
            json.name("color").value("#%06x".formatted(cause.legend().rgb()));
        });
        TimelineData.write(out.name("timeline"), report.recordedStalls(), coverage.start());
        FlameGraphData.write(out.name("flames"), report.stalls());
        ProgramCatalog catalog = report.model().programs();
        List<RecordedProgram> programs = catalog.ranked(false);
        out.name("programCount").value(programs.size());
        writePrograms(out.name("programs"), catalog, programs);
        out.name("builtInSummary").value(ProgramCells.builtIn(catalog));
        writePrograms(out.name("builtInPrograms"), catalog, catalog.ranked(true));
        out.endObject();
    }

    private static void writePrograms(JsonWriter out, ProgramCatalog catalog, List<RecordedProgram> programs)
            throws IOException {
        Json.writeObjects(out, programs.stream().limit(MOST_PROGRAMS).toList(), (json, program) -> {
            json.name("id").value(program.id());
            json.name("name").value(program.name() == null ? null : Formats.name(program.name()));
            json.name("type").value(program.type());
            json.name("loader").value(English.ofNullable(Phrases.loader(program)));
            json.name("gone").value(program.unloadedAt() != null);
            json.name("share").value(catalog.share(program));
            json.name("runs").value(catalog.hasRuns() ? (Long) program.runCount() : null);
            json.name("runNanos").value(program.runNanos());
            json.name("attachments").value(ProgramCells.SHORT.attachments(program));
            json.name("holders").value(ProgramCells.SHORT.holders(program));
            json.name("pins").value(ProgramCells.SHORT.pins(program));
        });
    }

    /** With the line ends that a browser will see, for the hash to match. */
    private static String resource(String name) throws IOException {
        try (InputStream in = requireNonNull(HtmlPage.class.getResourceAsStream("/report/" + name), name)) {
            return new String(in.readAllBytes(), UTF_8).replace("\r\n", "\n");
        }
    }

    private static String hash(String script) {
        try {
            return Base64.getEncoder()
                    .encodeToString(MessageDigest.getInstance("SHA-256").digest(script.getBytes(UTF_8)));
        } catch (NoSuchAlgorithmException e) {
            throw new IllegalStateException("Every JDK has SHA-256", e);
        }
    }
}
