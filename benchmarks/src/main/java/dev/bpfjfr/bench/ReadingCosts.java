package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.JmcLoader;
import dev.bpfjfr.bench.workloads.SyntheticRecording;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The time of the commands that read a recording in a small heap, compared with only loading it in JMC's parser in a large one. */
final class ReadingCosts {
    private static final Path FILE = Run.SCRATCH.resolve("synthetic.jfr");
    private static final String LOADER = "JMC's loader";
    private static final List<String> COMMANDS = List.of(
            "programs FILE",
            "explain FILE bench.Request",
            "report FILE",
            "report FILE --html report.html",
            "export FILE --format collapsed --output /dev/null",
            "export FILE --format perfetto --output /dev/null");

    /** They take about 250 MB. */
    private static final int EVENTS = 750_000;

    private ReadingCosts() {}

    static void reading(int repeats) throws Exception {
        Comparison usual = compare(EVENTS, repeats);
        Comparison tenfold = compare(10 * EVENTS, repeats);
        for (String command : COMMANDS) {
            tenfold.estimate(command, 0)
                    .dividedBy(usual.estimate(command, 0).median())
                    .judge(command + ", growth in time", 10);
        }
    }

    private static Comparison compare(int events, int repeats) throws Exception {
        Run.java(List.of(), SyntheticRecording.class.getName(), FILE, events).toEnd();
        Comparison comparison = new Comparison("Read " + (Files.size(FILE) >> 20) + " MB", "s", "MB at most")
                .add(
                        LOADER,
                        () -> Run.java(List.of("-XX:MaxRAMPercentage=75"), JmcLoader.class.getName(), FILE)
                                .toEnd());
        for (String command : COMMANDS) {
            Object[] words = Stream.of(command.split(" "))
                    .map(word -> word.equals("FILE") ? FILE : word)
                    .toArray();
            comparison.add(
                    command, () -> Run.command(List.of("-Xmx256m"), words).toEnd());
        }
        comparison.run(repeats);
        for (String command : COMMANDS) {
            comparison.ratio(command, LOADER).judge(command + ", times the loader", 1);
        }
        Files.delete(FILE);
        return comparison;
    }
}
