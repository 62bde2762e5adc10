package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.HttpLoad;
import dev.bpfjfr.bench.workloads.TomcatServer;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;

/** What finding requests costs a Tomcat whose requests are all far under the threshold. */
final class RequestCosts {
    private static final int REQUESTS_A_SECOND = 10_000;
    private static final int WARM_UP_SECONDS = 18;
    private static final int MEASURED_SECONDS = 5;
    private static final String BASE = "JFR alone";
    private static final String HOOKS = "the request hooks alone";

    private final Path jdk;
    private final String threads;

    private RequestCosts(Path jdk, String threads) {
        this.jdk = jdk;
        this.threads = threads;
    }

    static void requests(int repeats) throws Exception {
        new RequestCosts(Run.JDK, "platform").compare("Tomcat on platform threads", repeats);
        Optional<Path> jdk25 = findJdk25();
        if (jdk25.isPresent()) {
            new RequestCosts(jdk25.get(), "virtual").compare("Tomcat on virtual threads, JDK 25", repeats);
        } else {
            System.out.println("\nTomcat on virtual threads: left out, since there is no JDK 25");
        }
    }

    private static Optional<Path> findJdk25() throws IOException {
        return new ProcessBuilder("scripts/find-jdk", "25")
                .redirectError(ProcessBuilder.Redirect.INHERIT)
                .start()
                .inputReader()
                .lines()
                .findFirst()
                .map(Path::of);
    }

    private void compare(String title, int repeats) throws Exception {
        // The JIT has a figure of its own because it may still be busy after so short a warm-up.
        Comparison row = new Comparison(
                        title,
                        "us of CPU a request",
                        "us without the JIT",
                        "bytes allocated a request",
                        "requests a second")
                .add(BASE, () -> measure(Run.JFR))
                .add(HOOKS, () -> measureWithHooks(",stalls=off,programs=off"))
                .add("requests=off", () -> measure(Run.recordingAgent(",requests=off")))
                .add("the defaults", () -> measureWithHooks(""))
                .run(repeats);
        row.printRatios(BASE, 0);
        row.printRatios(BASE, 1);
        Comparison.judge("% more for the hooks, without the JIT", 100 * (row.medianRatio(HOOKS, BASE, 1) - 1), 1);
    }

    /** Hooks that did not go in would look very cheap. */
    private double[] measureWithHooks(String options) throws Exception {
        double[] figures = measure(Run.recordingAgent(options));
        if (Run.count("kernel.RequestSummary", summary -> summary.getLong("count") > 0) == 0) {
            throw new IOException("The agent found no requests in Tomcat");
        }
        return figures;
    }

    /** One server runs at a time, since an agent's scheduler hooks would cost the other servers too. */
    private double[] measure(String flag) throws Exception {
        // A heap that grows during the measurement would add page faults to it.
        List<String> flags = List.of(flag, "-Xms256m", "-Xmx256m", "-XX:+AlwaysPreTouch");
        try (Run server = Run.java(jdk, flags, TomcatServer.class.getName(), threads, MEASURED_SECONDS);
                Run client = Run.workload(
                        List.of("-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC"),
                        HttpLoad.class,
                        server.await("port"),
                        REQUESTS_A_SECOND)) {
            server.await("ready");
            TimeUnit.SECONDS.sleep(WARM_UP_SECONDS);
            long compilerBefore = server.compilerCpuNanos();
            long before = server.cpuNanos();
            String[] result = server.work().split(" ", -1);
            long cpuNanos = server.cpuNanos() - before;
            long compilerNanos = server.compilerCpuNanos() - compilerBefore;
            double requests = Long.parseLong(result[0]);
            if (requests == 0) {
                throw new IOException("Tomcat served no requests");
            }
            return new double[] {
                cpuNanos / requests / 1000,
                (cpuNanos - compilerNanos) / requests / 1000,
                Long.parseLong(result[2]) / requests,
                requests * 1e9 / Long.parseLong(result[1])
            };
        }
    }
}
