package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Idle;
import java.util.List;
import java.util.concurrent.TimeUnit;

/** What the defaults cost a JVM that does nothing. */
final class IdleCosts {
    private static final int SETTLING_SECONDS = 180;
    private static final int IDLE_SECONDS = 10;

    private IdleCosts() {}

    /** Both JVMs idle at the same time, to share one long warm-up: code that runs once a second takes minutes to be compiled. */
    static void idle(int repeats) throws Exception {
        try (Run plain = Run.workload(List.of("-XX:StartFlightRecording"), Idle.class, 0);
                Run traced = Run.workload(List.of(Run.recordingAgent("")), Idle.class, 0)) {
            TimeUnit.SECONDS.sleep(SETTLING_SECONDS);
            Comparison row = new Comparison("Idle", "% of a core", "MB resident")
                    .add("JFR alone", () -> measure(plain))
                    .add("bpfjfr", () -> measure(traced))
                    .run(repeats);
            row.difference("bpfjfr", "JFR alone", 0).judge("% of a core more", 0.1);
            row.difference("bpfjfr", "JFR alone", 1).judge("MB more", 40);
        }
    }

    private static double[] measure(Run app) throws InterruptedException {
        long before = app.cpuNanos();
        TimeUnit.SECONDS.sleep(IDLE_SECONDS);
        return new double[] {(app.cpuNanos() - before) / 1e7 / IDLE_SECONDS, app.residentMegabytes()};
    }
}
