package dev.bpfjfr.analysis.page;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.report.Endpoints;
import dev.bpfjfr.analysis.report.Report;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.rules.Verdict;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.io.InputStream;
import java.security.MessageDigest;
import java.security.NoSuchAlgorithmException;
import java.util.Base64;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/**
 * One file that needs no network. The recording's text enters it only as JSON, the script sets it only as text, and
 * the page's policy lets no other script run.
 */
public final class HtmlPage implements Analysis.Visitor {
    public static final int MOST_ENDPOINTS = 200;

    private static final int MOST_DATA_BYTES = 4_000_000;
    private static final Pattern SLOT = Pattern.compile("\\{\\{(\\w+)}}");
    private static final List<String> SCRIPTS = List.of(
            "common", "details", "lanes", "summary", "latency", "requests", "timeline", "flames", "programs", "main");

    private final EventSource source;
    private final Clock clock;
    private final List<Endpoints.Endpoint> endpoints;
    private final LatencyData latency;
    private final RequestData requests;
    private final TimelineData timeline;
    private final FlameGraphData flames;

    public HtmlPage(EventSource source, RecordingSummary summary, Endpoints all) {
        this.source = source;
        clock = Clock.of(summary.coverage());
        endpoints = all.slowest().stream().limit(MOST_ENDPOINTS).toList();
        List<String> names = endpoints.stream().map(Endpoints.Endpoint::name).toList();
        Frames frames = new Frames();
        latency = new LatencyData(clock, summary, names);
        requests = new RequestData(clock, frames, endpoints);
        timeline = new TimelineData(clock, frames);
        flames = new FlameGraphData(clock, frames, names);
    }

    @Override
    public void visit(RecordingModel model, Explainer explainer) throws RecordingException {
        RequestData.Chooser chooser = requests.new Chooser();
        source.read(
                model.segment().owned(),
                latency.and(chooser).and(flames.samples(model)).when(model::owns));
        chooser.open(model, explainer);
        timeline.add(model);
        flames.addWaits(model, explainer);
        flames.endSegment();
    }

    /** Once it has visited the whole recording. */
    public String text(Report report) throws IOException {
        StringBuilder script = new StringBuilder(resource("d3.min.js")).append("\n(() => {\n\"use strict\";\n");
        for (String name : SCRIPTS) {
            script.append(resource(name + ".js"));
        }
        script.append("})();\n");
        String data = data(report, 1);
        for (double share = 0.6; data.getBytes(UTF_8).length > MOST_DATA_BYTES && share > 0.001; share *= 0.6) {
            data = data(report, share);
        }
        Map<String, String> slots = Map.of(
                "style",
                resource("report.css"),
                "script",
                script.toString(),
                "scriptHash",
                hash(script.toString()),
                "data",
                data);
        // In one pass, so that nothing that fills a slot is taken for one.
        return SLOT.matcher(resource("report.html"))
                .replaceAll(slot -> Matcher.quoteReplacement(requireNonNull(slots.get(slot.group(1)))));
    }

    /** @param share of the stalls, requests and stacks that have been kept, to write */
    private String data(Report report, double share) {
        return Json.text(out -> {
            Tables tables = new Tables();
            out.setHtmlSafe(true);
            clock.writeMembers(out.beginObject());
            out.name("name").value(report.name()).name("headline").value(report.headline());
            out.name("overview").value(report.overview()).name("damage").value(report.damage());
            writeCoverage(out, report.analysis().coverage());
            out.name("endpointCount").value(report.endpoints().count());
            out.name("hasServer")
                    .value(report.analysis().summary().requestTotals().hasServer());
            Json.writeObjects(out.name("endpoints"), endpoints, (json, endpoint) -> {
                json.name("name")
                        .value(tables.text(endpoint.name()))
                        .name("count")
                        .value(endpoint.count());
                json.name("p50").value(endpoint.p50() / 1000).name("p99").value(endpoint.p99() / 1000);
                json.name("cause").value(endpoint.mainCause());
            });
            latency.write(out.name("latency"));
            requests.write(out.name("requests"), tables, share);
            List<Stall> named = report.problems().stream()
                    .flatMap(finding -> finding.verdict().namedStalls())
                    .toList();
            writeVerdicts(
                    out,
                    report,
                    timeline.write(out.name("timeline"), tables, named, share).iterator());
            flames.write(out.name("flames"), tables, share);
            ProgramData.writeMembers(out, report.analysis().programs(), share);
            tables.write(out);
            out.endObject();
        });
    }

    private static void writeCoverage(JsonWriter out, Coverage coverage) throws IOException {
        Coverage.BlindSpot blindSpot = coverage.blindSpot(FeatureNames.STALLS, StallCause.RUN_QUEUE.type());
        out.name("noStalls")
                .value(English.of(
                        blindSpot == null
                                ? Template.NO_STALL_AT_ALL.of()
                                : Template.STALLS_NOT_RECORDED.of(Phrases.of(blindSpot))));
        Json.writeObjects(out.name("causes"), List.of(StallCause.values()), (json, cause) -> {
            json.name("id")
                    .value(cause.id().id())
                    .name("label")
                    .value(cause.legend().label());
            json.name("color").value("#%06x".formatted(cause.legend().rgb()));
        });
    }

    /** @param bars the timeline's bar of each stall that the problems name, in their order */
    private static void writeVerdicts(JsonWriter out, Report report, Iterator<Integer> bars) throws IOException {
        List<Rules.Finding> all = Stream.of(report.problems(), report.with(Severity.OK), report.with(Severity.NA))
                .flatMap(List::stream)
                .toList();
        Json.writeObjects(out.name("verdicts"), all, (json, finding) -> {
            Verdict verdict = finding.verdict();
            json.name("name")
                    .value(finding.rule().name())
                    .name("severity")
                    .value(verdict.severity().name());
            json.name("cost")
                    .value(
                            finding.cost() == null
                                    ? null
                                    : Formats.wholePercent(finding.cost().share()));
            json.name("summary")
                    .value(verdict.summaryText())
                    .name("explanation")
                    .value(verdict.explanationText());
            json.name("solution").value(verdict.solutionText()).name("stalls").beginArray();
            for (long left = verdict.isProblem() ? verdict.namedStalls().count() : 0; left > 0; left--) {
                json.value(bars.next());
            }
            json.endArray();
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
