package dev.bpfjfr.analysis.report;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.explain.Breakdown;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Occurrence;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.model.Stops;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.analysis.rules.Rules.Finding;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * The verdicts on a recording, worst first.
 *
 * @param stalls without waits for work, and with the totals of omitted stalls
 */
public record Report(
        Path file,
        RecordingModel model,
        @Nullable String damage,
        List<Finding> findings,
        List<StallTime> stalls,
        List<StallTotal<StallTime>> byCause) {
    /** A cause with less waiting is left out of the overview. */
    private static final long LEAST_NANOS = 1_000_000;

    private static final int MOST_WAITS = 100;

    public static Report of(Path file, RecordingModel model, @Nullable String damage) {
        List<StallTime> stalls = model.stallTime();
        return new Report(file, model, damage, Rules.judge(model), stalls, StallTotal.by(stalls, StallTime::cause));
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
        List<Phrase> sentences = new ArrayList<>();
        sentences.add(Template.COVERS.of(file.getFileName(), model.coverage().duration()));
        boolean isSampled = model.coverage().isSampled();
        if (isSampled) {
            sentences.add(Phrases.ofSampling(model.coverage()));
        }
        long stopped = Stops.nanos(Stops.of(model));
        if (stopped > 0) {
            sentences.add(Template.STOPPED_TIME.of(stopped));
        }
        List<Phrase> causes = byCause.stream()
                .filter(cause -> cause.longest().cause() != StallCause.STOPPED)
                .map(cause ->
                        Template.CAUSE_TOTAL.of(cause.longest().cause().legend().label(), cause.nanos()))
                .toList();
        if (!causes.isEmpty()) {
            sentences.add((isSampled ? Template.SAMPLED_STALLED_TIME : Template.STALLED_TIME).of(causes));
        }
        List<Phrase> waits = StallTotal.by(
                        model.waitTime(), time -> time.activity().cause())
                .stream()
                .filter(cause -> cause.nanos() >= LEAST_NANOS && cause.longest().cause() != StallCause.STOPPED)
                .map(cause -> Template.CAUSE_TOTAL.of(
                        cause.longest().activity().cause().id(), cause.nanos()))
                .toList();
        if (!waits.isEmpty()) {
            sentences.add((isSampled ? Template.SAMPLED_WAITING_TIME : Template.WAITING_TIME).of(waits));
        }
        long count = byCause.stream().mapToLong(StallTotal::count).sum();
        long omitted = byCause.stream().mapToLong(StallTotal::omittedCount).sum();
        if (omitted > 0) {
            sentences.add(Template.SELECTION.of(count - omitted, count));
        }
        return requireNonNull(English.paragraph(sentences));
    }

    /** Those that have events of their own. */
    List<Stall> recordedStalls() {
        return model.stalls().filter(stall -> !stall.idle()).toList();
    }

    public JsonWriter writeMembers(JsonWriter out) throws IOException {
        out.name("startTime")
                .value(Instant.ofEpochSecond(0, model.coverage().start()).toString());
        out.name("nanos").value(model.coverage().duration()).name("damage").value(damage);
        out.name("sampled").value(model.coverage().isSampled());
        Json.writeObjects(out.name("stalls"), byCause, (json, cause) -> {
            json.name("type").value(cause.longest().cause().type());
            json.name("count").value(cause.count()).name("nanos").value(cause.nanos());
            json.name("omittedCount").value(cause.omittedCount());
        });
        Json.writeObjects(
                out.name("waits"),
                StallTotal.by(model.waitTime(), StallTime::kind).stream()
                        .limit(MOST_WAITS)
                        .toList(),
                (json, total) -> {
                    WaitKind kind = total.longest().kind();
                    json.name("cause").value(kind.cause().id()).name("subject").value(kind.target());
                    json.name("syscall").value(kind.syscall()).name("detail").value(kind.detailId());
                    json.name("timedOut").value(kind.timedOut());
                    json.name("count").value(total.count()).name("nanos").value(total.nanos());
                });
        Explainer explainer = new Explainer(model);
        Json.writeObjects(out.name("requests"), model.requestTotals().all(), (json, named) -> {
            List<Breakdown> slow = model.requests().slowest(named.name()).stream()
                    .map(request -> explainer.explain(Occurrence.of(request)))
                    .toList();
            json.name("name").value(named.name()).name("count").value(named.count());
            json.name("p50Nanos").value(named.percentile(50)).name("p99Nanos").value(named.percentile(99));
            json.name("slowCount").value(slow.size());
            json.name("slowNanos")
                    .value(slow.stream().mapToLong(each -> each.event().nanos()).sum());
            Json.writeObjects(
                    json.name("parts"),
                    Term.of(Breakdown.sum(slow), model.measurements().mainClass(), null),
                    (inner, term) -> term.writeMembers(inner));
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
