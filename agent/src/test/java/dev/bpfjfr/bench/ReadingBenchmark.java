package dev.bpfjfr.bench;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.linux.KernelFiles;
import java.io.File;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** Times the commands against JMC's loader alone, each in a JVM of its own, taking turns. See scripts/bench-reading. */
public final class ReadingBenchmark {
    /** What the commands are compared with. */
    public static final class LoaderAlone {
        public static void main(String[] file) throws Exception {
            System.out.println(JfrLoaderToolkit.loadEvents(new File(file[0])).hasItems());
        }
    }

    private record Run(double seconds, long peakMegabytes) {}

    private static final int ROUNDS = 3;
    private static final String JAVA =
            Path.of(System.getProperty("java.home"), "bin", "java").toString();

    private ReadingBenchmark() {}

    public static void main(String[] sizes) throws Exception {
        Path file = Files.createTempFile("reading", ".jfr");
        Path page = Files.createTempFile("reading", ".html");
        String classPath = System.getProperty("java.class.path");
        String jar = Built.JAR.toString();
        Map<String, List<String>> commands = new LinkedHashMap<>();
        commands.put("JMC's loader", List.of(JAVA, "-cp", classPath, LoaderAlone.class.getName(), "" + file));
        commands.put("report", List.of(JAVA, "-jar", jar, "report", "" + file));
        commands.put("report --html", List.of(JAVA, "-jar", jar, "report", "" + file, "--html", "" + page));
        commands.put("explain", List.of(JAVA, "-jar", jar, "explain", "" + file, "bench.Request"));
        try {
            for (String events : sizes) {
                run(List.of(JAVA, "-cp", classPath, SyntheticRecording.class.getName(), "" + file, events));
                System.out.printf("%s events, %d MB, median of %d%n", events, Files.size(file) >> 20, ROUNDS);
                compare(commands);
            }
        } finally {
            Files.delete(file);
            Files.delete(page);
        }
    }

    private static void compare(Map<String, List<String>> commands) throws Exception {
        Map<String, List<Run>> runs = new LinkedHashMap<>();
        for (int round = 0; round < ROUNDS; round++) {
            for (Map.Entry<String, List<String>> command : commands.entrySet()) {
                runs.computeIfAbsent(command.getKey(), first -> new ArrayList<>())
                        .add(run(command.getValue()));
            }
        }
        runs.values().forEach(all -> all.sort(Comparator.comparingDouble(Run::seconds)));
        double base = runs.values().iterator().next().get(ROUNDS / 2).seconds;
        runs.forEach((name, all) -> {
            Run median = all.get(ROUNDS / 2);
            System.out.printf(
                    "  %-14s %5.1f s  %4.2f x  %5d MB%n",
                    name, median.seconds, median.seconds / base, median.peakMegabytes);
        });
    }

    private static Run run(List<String> command) throws Exception {
        long start = System.nanoTime();
        Process process = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
        long peakKilobytes = 0;
        while (!process.waitFor(50, TimeUnit.MILLISECONDS)) {
            String peak =
                    KernelFiles.fields("/proc/" + process.pid() + "/status").getOrDefault("VmHWM", "0");
            peakKilobytes = Math.max(peakKilobytes, Long.parseLong(peak.replaceAll("\\D", "")));
        }
        if (process.exitValue() != 0) {
            throw new IllegalStateException("Failed: " + String.join(" ", command));
        }
        return new Run((System.nanoTime() - start) / 1e9, peakKilobytes >> 10);
    }
}
