package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Start;
import dev.bpfjfr.linux.KernelFiles;
import java.io.IOException;
import java.io.InputStream;
import java.net.URI;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.jar.JarEntry;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import java.util.spi.ToolProvider;

/** The time from starting a JVM to its {@code main}, and to a service's first answer. */
final class StartCosts {
    private StartCosts() {}

    static void start(int repeats) throws Exception {
        String empty = "-javaagent:" + emptyAgent();
        Comparison row = new Comparison("Time to main", "ms")
                .add("an empty agent", () -> toMain(empty))
                .add("bpfjfr", () -> toMain(Run.agent("")))
                .add("StartFlightRecording", () -> toMain(Run.JFR))
                .add("bpfjfr wait=on", () -> toMain(Run.agent("wait=on")))
                .run(3 * repeats);
        row.ratio("bpfjfr", "an empty agent").judge("times an empty agent", 1.15);
        row.ratio("bpfjfr wait=on", "StartFlightRecording").judge("wait=on, times JFR alone", 2);
    }

    static void firstAnswer(int repeats) throws Exception {
        try (SpringService service = new SpringService()) {
            new Comparison("Spring Boot's first answer", "ms")
                    .add("JFR alone", () -> toFirstAnswer(service, Run.JFR))
                    .add("bpfjfr", () -> toFirstAnswer(service, Run.agent("file=" + Run.RECORDING)))
                    .run(2 * repeats)
                    .ratio("bpfjfr", "JFR alone")
                    .judge("times JFR alone", 1.05);
        }
    }

    private static double[] toFirstAnswer(SpringService service, String flag) throws IOException {
        long before = System.nanoTime();
        try (Run server = service.start(Run.JDK, List.of(flag), false);
                InputStream answer = URI.create("http://127.0.0.1:" + server.await("port=") + "/orders/1")
                        .toURL()
                        .openStream()) {
            answer.readAllBytes();
            return new double[] {(System.nanoTime() - before) / 1e6};
        }
    }

    static double[] toMain(String flag) throws Exception {
        long before = System.nanoTime();
        try (Run run = Run.java(List.of(flag, "-cp", Run.CLASSES.toString()), Start.class.getName())) {
            double millis = (Long.parseLong(run.await("")) - before) / 1e6;
            // Lets the agent finish its set-up, since it prints a warning if the JVM is stopped before that.
            Run.awaitQuiet(List.of(run));
            return new double[] {millis};
        } finally {
            for (String file : KernelFiles.names(Run.SCRATCH.toString())) {
                if (file.startsWith("bpfjfr-")) {
                    Files.delete(Run.SCRATCH.resolve(file));
                }
            }
        }
    }

    private static Path emptyAgent() throws IOException {
        Path jar = Run.SCRATCH.resolve("empty.jar");
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().putValue("Manifest-Version", "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", "EmptyAgent");
        Path source = Files.writeString(
                Run.SCRATCH.resolve("EmptyAgent.java"),
                "public class EmptyAgent { public static void premain(String options) {} }");
        ToolProvider.findFirst("javac").orElseThrow().run(System.out, System.err, source.toString());
        try (JarOutputStream out = new JarOutputStream(Files.newOutputStream(jar), manifest)) {
            out.putNextEntry(new JarEntry("EmptyAgent.class"));
            Files.copy(Run.SCRATCH.resolve("EmptyAgent.class"), out);
        }
        return jar;
    }
}
