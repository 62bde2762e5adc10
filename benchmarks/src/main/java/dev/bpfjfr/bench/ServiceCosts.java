package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.PacedHttpLoad;
import dev.bpfjfr.bench.workloads.TomcatServer;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/** What the defaults cost an HTTP server, on platform threads and on virtual ones. */
final class ServiceCosts {
    private static final int PAIRS_PER_REPEAT = 20;
    private static final int PACED_REQUESTS_A_SECOND = 10_000;
    private static final Duration WARM_UP = Duration.ofSeconds(20);

    /** A heap that grows during the measurement would add page faults to it. */
    private static final List<String> HEAP = List.of("-Xms512m", "-Xmx512m", "-XX:+AlwaysPreTouch");

    private static final List<String> OPEN_TELEMETRY = List.of(
            "-javaagent:"
                    + Path.of("test-services/plain/target/lib/agents/opentelemetry-javaagent.jar")
                            .toAbsolutePath(),
            "-Dotel.javaagent.logging=none",
            "-Dotel.traces.exporter=none",
            "-Dotel.metrics.exporter=none",
            "-Dotel.logs.exporter=none",
            "-XX:StartFlightRecording");

    private ServiceCosts() {}

    private static List<String> withHeap(List<String> flags) {
        return Stream.concat(HEAP.stream(), flags.stream()).toList();
    }

    static void spring(int repeats, boolean virtual) throws Exception {
        System.out.println("\nSpring Boot at full load, " + threads(virtual) + ": CPU for a request");
        int count = PAIRS_PER_REPEAT * repeats;
        Path jdk = virtual ? Run.findJdk25() : Run.JDK;
        try (SpringService service = new SpringService();
                Run server = service.start(jdk, withHeap(List.of(Run.recordingAgent(""))), virtual);
                Run client = SpringService.startClient(server)) {
            Load load = service.load(server, client);
            Estimate agent = measureAgentAndParts(count, load);
            Pairs profiler = Pairs.of(count, load, Switch.asyncProfiler(server)).print("async-profiler wall");
            Pairs telemetry;
            try (Run other = service.start(jdk, withHeap(OPEN_TELEMETRY), virtual);
                    Run otherClient = SpringService.startClient(other)) {
                Load otherLoad = service.load(other, otherClient);
                Pairs.warmUp(otherLoad, on -> {}, WARM_UP);
                telemetry = Pairs.ofTwoJvms(count / 2, load, otherLoad).print("OpenTelemetry, in another JVM");
            }
            agent.judge("% more than with the agent off", 1);
            agent.judge("% beside async-profiler", profiler.addedPercent());
            agent.judge("% beside OpenTelemetry", telemetry.addedPercent());
        }
        requireRequests();
    }

    /** The worst case for a server: the handler does next to nothing, and its threads sleep and wake for each request. */
    static void tomcat(int repeats, boolean virtual) throws Exception {
        System.out.println("\nTomcat with an empty handler, " + threads(virtual) + ": CPU for a request");
        try (Run server = Run.switchable(
                        virtual ? Run.findJdk25() : Run.JDK,
                        withHeap(List.of(Run.recordingAgent(""))),
                        TomcatServer.class.getName(),
                        virtual ? "virtual" : "platform");
                Run client =
                        Run.workload(Run.CLIENT, PacedHttpLoad.class, server.await("port="), PACED_REQUESTS_A_SECOND)) {
            measureAgentAndParts(PAIRS_PER_REPEAT * repeats / 2, new Load(server, client, List.of()))
                    .judge("% more than with the agent off", 1);
        }
        requireRequests();
    }

    private static String threads(boolean virtual) {
        return virtual ? "virtual threads on JDK 25" : "platform threads";
    }

    private static Estimate measureAgentAndParts(int count, Load load) throws Exception {
        // The agent hooks a server at its first request.
        load.driver().turn(Duration.ofSeconds(2));
        Pairs.warmUp(load, Switch.agent(List.of(load.jvm())), WARM_UP);
        Estimate agent = Pairs.measureAgent(count, load);
        Pairs.of(count, load, Switch.hooks(load.jvm())).print("its Java hooks alone");
        return agent;
    }

    /** Hooks that did not go in, or did not come back after a switch, would look very cheap. */
    private static void requireRequests() throws IOException {
        if (Run.count("kernel.RequestSummary", summary -> summary.getLong("count") > 0) < WARM_UP.toSeconds() / 2) {
            throw new IOException("The agent missed the requests");
        }
    }
}
