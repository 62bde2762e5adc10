package dev.bpfjfr.bench;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.bench.workloads.Idle;
import dev.bpfjfr.bench.workloads.PingPong;
import dev.bpfjfr.bench.workloads.Queries;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.sys.Fd;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import java.util.stream.Stream;

/** What the agent costs with no options. */
final class DefaultCosts {
    private static final int WARM_UP_REQUESTS = 400_000;
    private static final int REQUESTS = 100_000;
    private static final int SETTLING_SECONDS = 180;
    private static final int IDLE_SECONDS = 10;
    private static final List<String> JFR = List.of(Run.JFR);
    private static final List<String> AGENT = List.of(Run.recordingAgent(""));

    private interface Load {
        double measure(Run server, Run clients) throws Exception;
    }

    private DefaultCosts() {}

    private static List<Object> offcputime(long pid) {
        return List.of("offcputime", "-p", pid);
    }

    static void service(int repeats) throws Exception {
        List<String> profiled =
                List.of(Run.JFR, "-agentpath:" + asyncProfiler() + "=start,event=wall,quiet,file=profile.collapsed");
        Load alone = (server, clients) -> Traced.cpuNanos(server, List.of(), clients::work);
        Comparison row = new Comparison("H2 on loopback, each with JFR", "us of CPU a request")
                .add("JFR alone", () -> serve(JFR, alone))
                .add("bpfjfr", () -> serve(AGENT, alone))
                .add("async-profiler wall", () -> serve(profiled, alone))
                .add(
                        "offcputime",
                        () -> serve(
                                JFR,
                                (server, clients) -> Traced.cpuNanos(server, offcputime(server.pid()), clients::work)))
                .add("bpfjfr's programs and threads", () -> serve(AGENT, DefaultCosts::agentNanos))
                .run(repeats);
        double base = row.median("JFR alone");
        double added = 100 * (row.median("bpfjfr") / base - 1);
        Comparison.judge("% more than JFR alone", added, 1);
        Comparison.judge("% by adding up the parts", 100 * row.median("bpfjfr's programs and threads") / base, 1);
        for (String peer : List.of("async-profiler wall", "offcputime")) {
            Comparison.judge("% beside " + peer, added, 100 * (row.median(peer) / base - 1));
        }
    }

    /**
     * The CPU time of the agent's threads plus the run time of its BPF programs. This errs upwards: the kernel reads
     * the clock twice to time each run of a program, and about one of those readings ends up in the total.
     */
    private static double agentNanos(Run server, Run clients) throws Exception {
        try (Fd statistics = HostPrograms.enableStatistics()) {
            long before = server.agentCpuNanos() + server.programNanos();
            clients.work();
            return server.agentCpuNanos() + server.programNanos() - before;
        }
    }

    private static double[] serve(List<String> flags, Load load) throws Exception {
        List<String> onLoopback = Stream.concat(flags.stream(), Stream.of("-Dh2.bindAddress=127.0.0.1"))
                .toList();
        try (Run server = Run.java(onLoopback, "org.h2.tools.Server", "-tcp", "-tcpPort", 0, "-ifNotExists")) {
            String port = server.await("TCP server running").replaceFirst(".*:(\\d+) .*", "$1");
            try (Run clients =
                    Run.workload(List.of("-XX:TieredStopAtLevel=1"), Queries.class, port, WARM_UP_REQUESTS, REQUESTS)) {
                return new double[] {load.measure(server, clients) / REQUESTS / 1000};
            }
        }
    }

    private static Path asyncProfiler() throws IOException {
        Path library = Run.SCRATCH.resolve("libasyncProfiler.so");
        String platform = Architecture.current() == Architecture.X86_64 ? "linux-x64" : "linux-arm64";
        try (InputStream in = DefaultCosts.class.getResourceAsStream("/" + platform + "/libasyncProfiler.so")) {
            Files.copy(requireNonNull(in), library, StandardCopyOption.REPLACE_EXISTING);
        }
        return library;
    }

    static void switches(int repeats) throws Exception {
        Comparison row = new Comparison("Two threads in a ping-pong on one CPU", "ns of CPU a switch")
                .add("JFR alone", () -> pingPong(JFR, pid -> List.of()))
                .add("bpfjfr", () -> pingPong(AGENT, pid -> List.of()))
                .add("offcputime", () -> pingPong(JFR, DefaultCosts::offcputime))
                .add("runqslower", () -> pingPong(JFR, pid -> List.of("runqslower", "-p", pid)))
                .run(repeats);
        double base = row.median("JFR alone");
        for (String peer : List.of("offcputime", "runqslower")) {
            Comparison.judge("ns added, beside " + peer, row.median("bpfjfr") - base, row.median(peer) - base);
        }
    }

    private static double[] pingPong(List<String> flags, LongFunction<List<Object>> tool) throws Exception {
        try (Run app = Run.workload(flags, PingPong.class)) {
            long[] switches = new long[1];
            double nanos = Traced.cpuNanos(app, tool.apply(app.pid()), () -> switches[0] = Long.parseLong(app.work()));
            return new double[] {nanos / switches[0]};
        }
    }

    /**
     * Both JVMs idle at the same time, to share one long warm-up: code that runs once a second takes minutes to be
     * JIT-compiled.
     */
    static void idle(int repeats) throws Exception {
        try (Run plain = Run.workload(List.of("-XX:StartFlightRecording"), Idle.class, 0);
                Run traced = Run.workload(AGENT, Idle.class, 0)) {
            TimeUnit.SECONDS.sleep(SETTLING_SECONDS);
            judgeIdle(new Comparison("Idle", "% of a core", "MB resident")
                    .add("JFR alone", () -> measureIdle(plain))
                    .add("bpfjfr", () -> measureIdle(traced))
                    .run(repeats));
        }
    }

    private static void judgeIdle(Comparison row) {
        Comparison.judge("% of a core more", row.median("bpfjfr") - row.median("JFR alone"), 0.1);
        Comparison.judge("MB more", row.median("bpfjfr", 1) - row.median("JFR alone", 1), 40);
    }

    private static double[] measureIdle(Run app) throws InterruptedException {
        long before = app.cpuNanos();
        TimeUnit.SECONDS.sleep(IDLE_SECONDS);
        return new double[] {(app.cpuNanos() - before) / 1e7 / IDLE_SECONDS, app.residentMegabytes()};
    }
}
