package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.page.HtmlPage;
import dev.bpfjfr.analysis.reader.RecordingReader;
import dev.bpfjfr.analysis.report.Report;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "report", header = "Say what is wrong: the slowest endpoints, and the verdicts by what they cost.")
final class ReportCommand extends PrintingCommand {
    @CommandLine.Option(
            names = "--html",
            paramLabel = "OUT",
            description =
                    "Also write one self-contained page, with the requests, a timeline, a flame graph and the BPF programs.")
    @Nullable
    Path html;

    @CommandLine.Mixin
    TimeWindow window = new TimeWindow();

    @Override
    public Integer call() throws RecordingException {
        OutputFile target = html == null ? null : new OutputFile(html, "--html");
        if (target != null) {
            target.requireWritable(file);
        }
        Report report = read(2, recording -> report(recording, target));
        if (json) {
            Terminal.printJson(out -> report.writeMembers(out.beginObject()).endObject());
        } else {
            Terminal.print(new ReportText(report).onOneScreen());
        }
        return 0;
    }

    private Report report(RecordingReader recording, @Nullable OutputFile target) throws RecordingException {
        RecordingSummary summary = window.summarize(recording);
        Report.Builder builder = new Report.Builder(
                recording,
                summary,
                json ? Integer.MAX_VALUE : target != null ? HtmlPage.MOST_ENDPOINTS : ReportText.MOST_ENDPOINTS);
        if (target == null) {
            return builder.build(file, recording.damage(), Segment.BYTES, (model, explainer) -> {});
        }
        HtmlPage page = new HtmlPage(recording, summary, builder.endpoints());
        Report report = builder.build(file, recording.damage(), Segment.BYTES, page);
        target.write(out -> out.write(page.text(report)));
        return report;
    }
}
