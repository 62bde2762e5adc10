package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.JmcLoader;
import dev.bpfjfr.bench.workloads.SyntheticRecording;
import java.nio.file.Path;
import java.util.List;

/** The time and memory of the commands that read a recording, compared with only loading it in JMC's parser. */
final class ReadingCosts {
    private static final Path FILE = Run.SCRATCH.resolve("synthetic.jfr");
    private static final List<String> COMMANDS = List.of("report", "report --html", "explain");

    private ReadingCosts() {}

    static void reading(int repeats) throws Exception {
        Comparison usual = compare(1_000_000, repeats);
        for (String command : COMMANDS) {
            Comparison.judge(command + ", times the loader", usual.median(command) / usual.median("JMC's loader"), 1.5);
        }
        Comparison twice = compare(2_000_000, repeats);
        for (String command : COMMANDS) {
            Comparison.judge(command + ", growth in time", twice.median(command) / usual.median(command), 2);
            Comparison.judge(command + ", growth in memory", twice.median(command, 1) / usual.median(command, 1), 2);
        }
    }

    private static Comparison compare(int events, int repeats) throws Exception {
        Run.java(List.of(), SyntheticRecording.class.getName(), FILE, events).toEnd();
        return new Comparison("Read " + events + " events", "s", "MB at most")
                .add(
                        "JMC's loader",
                        () -> Run.java(List.of(), JmcLoader.class.getName(), FILE)
                                .toEnd())
                .add("report", () -> Run.command("report", FILE).toEnd())
                .add(
                        "report --html",
                        () -> Run.command("report", FILE, "--html", "report.html")
                                .toEnd())
                .add(
                        "explain",
                        () -> Run.command("explain", FILE, "bench.Request").toEnd())
                .run(repeats);
    }
}
