package dev.bpfjfr.analysis.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.analysis.rules.Rules.Finding;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on a recording, worst first.
 *
 * @param stalls without waits for work
 */
public record Report(
        Path file,
        RecordingModel model,
        @Nullable String damage,
        List<Finding> findings,
        List<Stall> stalls,
        List<StallTotal> byCause) {
    public static Report of(Path file, RecordingModel model, @Nullable String damage) {
        List<Stall> stalls = model.stalls().filter(stall -> !stall.idle()).toList();
        return new Report(file, model, damage, Rules.judge(model), stalls, StallTotal.by(stalls, Stall::cause));
    }

    public List<Finding> with(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.verdict().severity() == severity)
                .toList();
    }

    String name() {
        return Formats.name(String.valueOf(file.getFileName()));
    }

    public String overview() {
        String covers = English.of(
                Template.COVERS.of(file.getFileName(), model.coverage().duration()));
        List<Phrase> causes = byCause.stream()
                .map(cause ->
                        Template.CAUSE_TOTAL.of(cause.longest().cause().legend().label(), cause.nanos()))
                .toList();
        return causes.isEmpty() ? covers : covers + " " + English.of(Template.STALLED_TIME.of(causes));
    }

    public JsonWriter writeMembers(JsonWriter out) throws IOException {
        out.name("startTime")
                .value(Instant.ofEpochSecond(0, model.coverage().start()).toString());
        out.name("nanos").value(model.coverage().duration()).name("damage").value(damage);
        Json.writeObjects(out.name("stalls"), byCause, (json, cause) -> {
            json.name("type").value(cause.longest().cause().type());
            json.name("count").value(cause.count()).name("nanos").value(cause.nanos());
        });
        Json.writeObjects(out.name("verdicts"), findings, (json, finding) -> {
            json.name("rule")
                    .value(finding.rule().id())
                    .name("name")
                    .value(finding.rule().name());
            json.name("severity").value(finding.verdict().severity().name());
            json.name("score").value((int) finding.verdict().score());
            json.name("summary").value(finding.verdict().summaryText());
            json.name("explanation").value(finding.verdict().explanationText());
            json.name("solution").value(finding.verdict().solutionText());
        });
        return out;
    }
}
