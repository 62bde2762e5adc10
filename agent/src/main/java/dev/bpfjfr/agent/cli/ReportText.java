package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.report.Endpoints;
import dev.bpfjfr.analysis.report.Report;
import dev.bpfjfr.analysis.rules.Rules;
import dev.bpfjfr.analysis.rules.Rules.Finding;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.rules.Verdict;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** What {@code report} prints. */
final class ReportText {
    static final int MOST_ENDPOINTS = 15;

    private static final int SCREEN_LINES = 40;

    private static final int FEWEST_ENDPOINTS = 3;
    private static final int NAME_LENGTH = 30;

    private static final String INDENT = "         ";

    private final Report report;
    private final List<Finding> problems;

    // How much is shown: all, until that proves too long.
    private int endpoints;
    private int inFull;
    private int withSummary;
    private boolean withReasons = true;
    private boolean withExplanation = true;
    private boolean withQuietNames = true;

    ReportText(Report report) {
        this.report = report;
        problems = report.problems();
        endpoints = Math.min(MOST_ENDPOINTS, report.endpoints().slowest().size());
        inFull = problems.size();
        withSummary = problems.size();
    }

    String onOneScreen() {
        String text = text();
        while (text.lines().count() > SCREEN_LINES && shorten()) {
            text = text();
        }
        return text;
    }

    /** Gives up what matters least. Returns false if nothing is left to give up. */
    private boolean shorten() {
        if (withReasons) {
            withReasons = false;
        } else if (inFull > 1) {
            inFull--;
        } else if (withQuietNames) {
            withQuietNames = false;
        } else if (withSummary > 3) {
            withSummary--;
        } else if (withExplanation) {
            withExplanation = false;
        } else if (withSummary > 1) {
            withSummary--;
        } else if (endpoints > FEWEST_ENDPOINTS) {
            endpoints--;
        } else {
            return false;
        }
        return true;
    }

    private String text() {
        List<String> paragraphs = new ArrayList<>(List.of(Terminal.wrap("", report.headline())));
        if (endpoints > 0) {
            paragraphs.add(endpoints());
        }
        problems.stream().limit(inFull).forEach(finding -> paragraphs.add(inFull(finding)));
        List<String> rest = new ArrayList<>();
        for (int i = inFull; i < problems.size(); i++) {
            rest.add(i < withSummary ? brief(problems.get(i)) : named(problems.get(i)));
        }
        if (!rest.isEmpty()) {
            rest.add(INDENT + "--json and --html have these in full.");
        }
        addQuiet(rest);
        if (!rest.isEmpty()) {
            paragraphs.add(String.join("\n", rest));
        }
        paragraphs.add(Terminal.wrap("", report.overview()));
        return String.join("\n\n", paragraphs);
    }

    private String endpoints() {
        List<Endpoints.Endpoint> shown = report.endpoints().slowest().subList(0, endpoints);
        List<List<String>> rows = new ArrayList<>(List.of(List.of(
                report.analysis().summary().requestTotals().hasServer() ? "ENDPOINT" : "EVENT OR METHOD",
                "COUNT",
                "P50",
                "P99")));
        for (Endpoints.Endpoint endpoint : shown) {
            rows.add(List.of(
                    Formats.shortened(endpoint.name(), NAME_LENGTH),
                    Long.toString(endpoint.count()),
                    Formats.duration(endpoint.p50()),
                    Formats.duration(endpoint.p99())));
        }
        List<String> lines =
                new ArrayList<>(Terminal.table("lrrr", rows).lines().toList());
        lines.set(0, lines.get(0) + "  MAIN CAUSE OF THE SLOWEST");
        for (int i = 0; i < shown.size(); i++) {
            String figures = lines.get(i + 1) + "  ";
            // A path can be wider than the column.
            String cause = Stream.of(shown.get(i).mainCause().split(" "))
                    .map(word -> Formats.shortened(word, Terminal.COLUMNS - figures.length() - 3))
                    .collect(Collectors.joining(" "));
            lines.set(i + 1, Terminal.wrap(figures, cause));
        }
        if (endpoints < report.endpoints().count()) {
            lines.add("and " + (report.endpoints().count() - endpoints) + " with a lower p99");
        }
        return String.join("\n", lines);
    }

    private void addQuiet(List<String> lines) {
        List<Finding> fine = report.with(Severity.OK);
        if (!fine.isEmpty()) {
            lines.add(Terminal.wrap(label(Severity.OK), names(fine)));
        }
        Map<List<Phrase>, List<Finding>> unjudged = report.with(Severity.NA).stream()
                .collect(Collectors.groupingBy(
                        finding -> withReasons ? finding.verdict().summary() : List.of(),
                        LinkedHashMap::new,
                        Collectors.toList()));
        for (List<Finding> rules : unjudged.values()) {
            lines.add(Terminal.wrap(
                    label(Severity.NA),
                    (rules.size() == Rules.ALL.size() ? "All rules." : names(rules))
                            + (withReasons
                                    ? " Not applicable: "
                                            + rules.get(0).verdict().summaryText()
                                    : "")));
        }
    }

    private String names(List<Finding> findings) {
        return withQuietNames
                ? findings.stream().map(finding -> finding.rule().name()).collect(Collectors.joining(", ", "", "."))
                : Formats.count(findings.size(), "rule") + ".";
    }

    private static String named(Finding finding) {
        return label(finding.verdict().severity()) + finding.rule().name() + "." + cost(finding);
    }

    private static String brief(Finding finding) {
        return Terminal.wrap(
                label(finding.verdict().severity()),
                finding.rule().name() + ". " + finding.verdict().summaryText() + cost(finding));
    }

    private static String cost(Finding finding) {
        return finding.cost() == null
                ? ""
                : " "
                        + English.of(Template.REQUEST_COST.of(
                                finding.cost().share(), finding.cost().nanos()));
    }

    private String inFull(Finding finding) {
        Verdict verdict = finding.verdict();
        return brief(finding)
                + (!withExplanation || verdict.explanationText() == null
                        ? ""
                        : "\n" + Terminal.wrap(INDENT, verdict.explanationText()))
                + (verdict.solutionText() == null
                        ? ""
                        : "\n" + Terminal.wrap("      -> ", Formats.text(verdict.solutionText())));
    }

    private static String label(Severity severity) {
        String word = severity == Severity.NA ? "N/A" : severity.name();
        return word + INDENT.substring(word.length());
    }
}
