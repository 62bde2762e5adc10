package dev.bpfjfr.analysis.report;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.analysis.rules.RequestCost;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.analysis.rules.Rules.Finding;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.rules.Topic;
import dev.bpfjfr.analysis.rules.Verdict;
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
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The endpoints of a recording, and the verdicts on it. */
public final class Report {
    /** A cause with less waiting is left out of the overview. */
    private static final long LEAST_NANOS = 1_000_000;

    private static final int MOST_WAITS = 100;

    /** From this share of the request time, even a notice is the main problem. */
    private static final double COSTLY_SHARE = 0.1;

    /** A smaller share of the request time may be the sample's chance, and ranks as none. */
    private static final double LEAST_SHARE = 0.01;

    /** Gets a report ready, after the first pass over the recording. */
    public static final class Builder {
        private final EventSource source;
        private final RecordingSummary summary;
        private final Endpoints endpoints;
        private final JvmWaitTotals jvmWaits = new JvmWaitTotals();

        /** @param mostEndpoints how many are to be explained */
        public Builder(EventSource source, RecordingSummary summary, int mostEndpoints) {
            this.source = source;
            this.summary = summary;
            endpoints = new Endpoints(summary, mostEndpoints);
        }

        public Endpoints endpoints() {
            return endpoints;
        }

        /** Makes the second pass, which another visitor may share. */
        public Report build(Path file, @Nullable String damage, long segmentBytes, Analysis.Visitor other)
                throws RecordingException {
            Analysis analysis = Analysis.of(source, summary, segmentBytes, endpoints.wanted(), (model, explainer) -> {
                endpoints.visit(model, explainer);
                jvmWaits.visit(model, explainer);
                other.visit(model, explainer);
            });
            return new Report(file, damage, analysis, this);
        }
    }

    private final Path file;
    private final @Nullable String damage;
    private final Analysis analysis;
    private final Endpoints endpoints;
    private final JvmWaitTotals jvmWaits;
    private final List<Finding> findings;
    private final List<StallTotal<StallTime>> byCause;

    private Report(Path file, @Nullable String damage, Analysis analysis, Builder read) {
        this.file = file;
        this.damage = damage;
        this.analysis = analysis;
        endpoints = read.endpoints;
        jvmWaits = read.jvmWaits;
        findings = Rules.judge(analysis);
        byCause = StallTotal.by(analysis.stallTime(), StallTime::cause);
    }

    public Analysis analysis() {
        return analysis;
    }

    public Endpoints endpoints() {
        return endpoints;
    }

    public @Nullable String damage() {
        return damage;
    }

    /**
     * The warnings and notices, by the request time that they cost, and then worst first. One whose cost cannot be measured
     * goes before the first that is less severe.
     */
    public List<Finding> problems() {
        List<Finding> ranked = new ArrayList<>(findings.stream()
                .filter(finding ->
                        finding.verdict().isProblem() && finding.rule().showsInRequests())
                .sorted(Comparator.comparingLong(finding -> costs(finding, LEAST_SHARE)
                        ? -requireNonNull(finding.cost()).nanos()
                        : 0))
                .toList());
        for (Finding unmeasured : findings) {
            if (unmeasured.verdict().isProblem() && !unmeasured.rule().showsInRequests()) {
                ranked.add(
                        (int) ranked.stream()
                                .takeWhile(other -> other.verdict().badness()
                                        >= Math.min(
                                                Verdict.WARNING,
                                                unmeasured.verdict().badness()))
                                .count(),
                        unmeasured);
            }
        }
        return ranked;
    }

    /** One sentence that says what is wrong, or that nothing is. */
    public String headline() {
        if (!analysis.coverage().hasAgent()) {
            return English.of(jvmWaits.headline());
        }
        List<Finding> problems = problems().stream()
                .filter(finding -> finding.rule().topic() != Topic.AGENT)
                .toList();
        boolean seesLittle = with(Severity.NA).size() > findings.size() / 2;

        Finding main = problems.stream()
                .filter(finding -> (finding.equals(problems.get(0)) && costs(finding, COSTLY_SHARE))
                        || finding.verdict().severity() == Severity.WARNING)
                .findFirst()
                .orElse(null);
        if (main == null && !problems.isEmpty()) {
            return English.of(Template.NOTICE.of(
                    problems.get(0).rule().name(),
                    problems.get(0).verdict().summary().get(0)));
        } else if (main != null) {
            RequestCost pauses = RequestCost.ofPauses(analysis);
            // A cause that stretches the pauses has part of their time, and says more.
            if (pauses != null
                    && pauses.share() >= COSTLY_SHARE
                    && main.cost() != null
                    && !costs(main, pauses.share() / 2)) {
                return English.of(Template.PROBLEM_FOR_REQUESTS.of(
                        Template.MAINLY_PAUSES.of(), pauses.share(), pauses.name(), pauses.doing()));
            }
            Phrase named = (seesLittle ? Template.MAIN_VISIBLE_PROBLEM : Template.MAIN_PROBLEM)
                    .of(main.rule().name());
            RequestCost cost = costs(main, LEAST_SHARE) ? main.cost() : null;
            return English.of(
                    cost == null
                            ? Template.PROBLEM.of(
                                    named, main.verdict().summary().get(0))
                            : Template.PROBLEM_FOR_REQUESTS.of(named, cost.share(), cost.name(), cost.doing()));
        } else if (!with(Severity.WARNING).isEmpty() || seesLittle) {
            return English.of(Template.NOTHING_SEEN.of());
        }
        return English.of(endpoints.slowest().stream()
                .findFirst()
                .filter(endpoint -> !endpoint.slow().isEmpty())
                .map(endpoint ->
                        Template.NOTHING_WRONG_BUT_SLOWEST.of(endpoint.name(), endpoint.p99(), endpoint.mainCause()))
                .orElse(Template.NOTHING_WRONG.of(with(Severity.OK).size())));
    }

    private static boolean costs(Finding finding, double share) {
        return finding.cost() != null && finding.cost().share() >= share;
    }

    public List<Finding> with(Severity severity) {
        return findings.stream()
                .filter(finding -> finding.verdict().severity() == severity)
                .toList();
    }

    public String name() {
        return Formats.name(String.valueOf(file.getFileName()));
    }

    public String overview() {
        List<Phrase> sentences = new ArrayList<>();
        Coverage coverage = analysis.coverage();
        sentences.add(
                analysis.summary().window().equals(Interval.Span.ALWAYS)
                        ? Template.COVERS.of(file.getFileName(), coverage.duration())
                        : Template.COVERS_WINDOW.of(
                                file.getFileName(), coverage.start(), coverage.end(), coverage.duration()));
        if (!jvmWaits.byCause().isEmpty()) {
            sentences.add(Template.JVM_WAITING_TIME.of(jvmWaits.byCause()));
        }
        if (analysis.pauses().count() > 0) {
            sentences.add(Template.PAUSED_TIME.of(
                    analysis.pauses().nanos(), analysis.pauses().count()));
        }
        boolean isSampled = analysis.coverage().isSampled();
        if (isSampled) {
            sentences.add(Phrases.ofSampling(analysis.coverage()));
        }
        long stopped = analysis.stops().nanos();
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
                        analysis.waitTime(), time -> time.activity().cause())
                .stream()
                .filter(cause -> cause.nanos() >= LEAST_NANOS && cause.longest().cause() != StallCause.STOPPED)
                .map(cause -> Template.CAUSE_TOTAL.of(
                        cause.longest().activity().cause().id(), cause.nanos()))
                .toList();
        if (!waits.isEmpty()) {
            sentences.add((isSampled ? Template.SAMPLED_WAITING_TIME : Template.WAITING_TIME).of(waits));
            if (analysis.hasVirtualThreads()) {
                sentences.add(Template.NOT_OF_VIRTUAL_THREADS.of());
            }
        }
        long count = byCause.stream().mapToLong(StallTotal::count).sum();
        long omitted = byCause.stream().mapToLong(StallTotal::omittedCount).sum();
        if (omitted > 0) {
            sentences.add(Template.SELECTION.of(count - omitted, count));
        }
        return requireNonNull(English.paragraph(sentences));
    }

    /** All endpoints must have been explained. */
    public JsonWriter writeMembers(JsonWriter out) throws IOException {
        out.name("headline").value(headline());
        out.name("startTime")
                .value(Instant.ofEpochSecond(0, analysis.coverage().start()).toString());
        out.name("nanos").value(analysis.coverage().duration()).name("damage").value(damage);
        out.name("sampled").value(analysis.coverage().isSampled());
        Json.writeObjects(out.name("stalls"), byCause, (json, cause) -> {
            json.name("type").value(cause.longest().cause().type());
            json.name("count").value(cause.count()).name("nanos").value(cause.nanos());
            json.name("omittedCount").value(cause.omittedCount());
        });
        Json.writeObjects(
                out.name("waits"),
                StallTotal.by(analysis.waitTime(), StallTime::kind).stream()
                        .limit(MOST_WAITS)
                        .toList(),
                (json, total) -> {
                    WaitKind kind = total.longest().kind();
                    json.name("cause").value(kind.cause().id()).name("subject").value(kind.target());
                    json.name("syscall").value(kind.syscall()).name("detail").value(kind.detailId());
                    json.name("timedOut").value(kind.timedOut());
                    json.name("count").value(total.count()).name("nanos").value(total.nanos());
                });
        Map<String, Endpoints.Endpoint> byName = new HashMap<>();
        endpoints.slowest().forEach(endpoint -> byName.put(endpoint.name(), endpoint));
        Json.writeObjects(
                out.name("requests"), analysis.summary().requestTotals().all(), (json, named) -> {
                    Endpoints.Endpoint endpoint = requireNonNull(byName.get(named.name()));
                    json.name("name").value(endpoint.name()).name("count").value(endpoint.count());
                    json.name("p50Nanos").value(endpoint.p50()).name("p99Nanos").value(endpoint.p99());
                    json.name("slowCount")
                            .value(endpoint.slow().size())
                            .name("slowNanos")
                            .value(endpoint.slowNanos());
                    Json.writeObjects(
                            json.name("parts"),
                            Term.of(endpoint.parts(), analysis.measurements().mainClass(), null),
                            (inner, term) -> term.writeMembers(inner));
                });
        Json.writeObjects(out.name("verdicts"), findings, (json, finding) -> {
            json.name("rule")
                    .value(finding.rule().id())
                    .name("name")
                    .value(finding.rule().name());
            json.name("severity").value(finding.verdict().severity().name());
            json.name("score").value((int) finding.verdict().score());
            json.name("requestNanos")
                    .value(finding.cost() == null ? null : (Long) finding.cost().nanos());
            json.name("summary").value(finding.verdict().summaryText());
            json.name("explanation").value(finding.verdict().explanationText());
            json.name("solution").value(finding.verdict().solutionText());
        });
        return out;
    }
}
