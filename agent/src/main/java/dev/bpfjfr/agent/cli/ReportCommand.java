package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.report.HtmlPage;
import dev.bpfjfr.analysis.report.Report;
import dev.bpfjfr.analysis.rules.Rules.Finding;
import dev.bpfjfr.analysis.rules.Severity;
import dev.bpfjfr.analysis.rules.Verdict;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrase;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "report", header = "Print the verdicts on a recording, worst first.")
final class ReportCommand extends RecordingCommand {
    private static final int SCREEN_LINES = 40;
    private static final String INDENT = "         ";

    @CommandLine.Option(
            names = "--html",
            paramLabel = "OUT",
            description = "Also write one self-contained page, with a timeline, a flame graph and the BPF programs.")
    @Nullable
    Path html;

    @Override
    public Integer call() throws RecordingException, InterruptedException {
        RecordingModel.Builder model = new RecordingModel.Builder();
        String damage = read(model);
        Report report = Report.of(file, model.build(), damage);
        if (html != null) {
            HtmlPage.write(report, html);
        }
        if (json) {
            System.out.println(
                    Terminal.json(out -> report.writeMembers(out.beginObject()).endObject()));
            return 0;
        }
        List<Finding> problems = new ArrayList<>(report.with(Severity.WARNING));
        problems.addAll(report.with(Severity.INFO));
        int inFull = problems.size();
        while (inFull > 1 && text(report, problems, inFull).lines().count() > SCREEN_LINES) {
            inFull--;
        }
        Terminal.print(text(report, problems, inFull));
        return 0;
    }

    private static String text(Report report, List<Finding> problems, int inFull) {
        List<String> paragraphs = new ArrayList<>();
        paragraphs.add(Terminal.wrap("", report.overview()));
        problems.stream().limit(inFull).forEach(finding -> paragraphs.add(inFull(finding)));
        if (inFull < problems.size()) {
            paragraphs.add(
                    problems.stream().skip(inFull).map(ReportCommand::brief).collect(Collectors.joining("\n")) + "\n"
                            + INDENT + "--json and --html have these in full.");
        }
        List<String> rest = new ArrayList<>();
        if (!report.with(Severity.OK).isEmpty()) {
            rest.add(Terminal.wrap(label(Severity.OK), names(report.with(Severity.OK))));
        }
        Map<List<Phrase>, List<Finding>> unjudged = report.with(Severity.NA).stream()
                .collect(Collectors.groupingBy(
                        finding -> finding.verdict().summary(), LinkedHashMap::new, Collectors.toList()));
        for (List<Finding> rules : unjudged.values()) {
            String which = rules.size() == report.findings().size() ? "All rules." : names(rules);
            String reason = rules.get(0).verdict().summaryText();
            rest.add(Terminal.wrap(label(Severity.NA), which + " Not applicable: " + reason));
        }
        if (!rest.isEmpty()) {
            paragraphs.add(String.join("\n", rest));
        }
        return String.join("\n\n", paragraphs);
    }

    private static String brief(Finding finding) {
        return Terminal.wrap(
                label(finding.verdict().severity()),
                finding.rule().name() + ". " + finding.verdict().summaryText());
    }

    private static String inFull(Finding finding) {
        Verdict verdict = finding.verdict();
        return brief(finding)
                + (verdict.explanationText() == null ? "" : "\n" + Terminal.wrap(INDENT, verdict.explanationText()))
                + (verdict.solutionText() == null
                        ? ""
                        : "\n" + Terminal.wrap("      -> ", Formats.text(verdict.solutionText())));
    }

    private static String names(List<Finding> findings) {
        return findings.stream().map(finding -> finding.rule().name()).collect(Collectors.joining(", ", "", "."));
    }

    private static String label(Severity severity) {
        String word = severity == Severity.NA ? "N/A" : severity.name();
        return word + INDENT.substring(word.length());
    }
}
