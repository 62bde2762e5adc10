package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.export.CollapsedStacks;
import dev.bpfjfr.analysis.export.Export;
import dev.bpfjfr.analysis.export.PerfettoTrace;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.text.English;
import java.nio.file.Path;
import java.util.Locale;
import picocli.CommandLine;
import picocli.CommandLine.Command;

@Command(name = "export", header = "Write the waits as folded stacks for a flame graph, or as a trace for Perfetto.")
final class ExportCommand extends RecordingCommand {
    enum Format {
        COLLAPSED,
        PERFETTO;

        @Override
        public String toString() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    @CommandLine.Option(
            names = "--format",
            required = true,
            paramLabel = "FORMAT",
            description =
                    "collapsed: stacks weighted by microseconds of waiting. perfetto: threads, requests and wakers.")
    Format format = Format.COLLAPSED;

    @CommandLine.Option(names = "--output", required = true, paramLabel = "OUT", description = "The file to write.")
    Path output = Path.of("");

    @CommandLine.Mixin
    TimeWindow window = new TimeWindow();

    @Override
    public Integer call() throws RecordingException {
        OutputFile target = new OutputFile(output, "--output");
        target.requireWritable(file);
        return read(2, recording -> {
            RecordingSummary summary = window.summarize(recording);
            target.write(out -> {
                Export export = format == Format.COLLAPSED
                        ? new CollapsedStacks(out)
                        : new PerfettoTrace(out, recording, summary.coverage(), String.valueOf(file.getFileName()));
                export.write(recording, summary);
                if (export.isEmpty()) {
                    Console.warn("The recording has no wait to export in that time.");
                }
            });
            English.each(Explainer.caveats(summary.coverage()))
                    .forEach(caveat -> Console.warn(Terminal.harmless(caveat)));
            return CommandLine.ExitCode.OK;
        });
    }
}
