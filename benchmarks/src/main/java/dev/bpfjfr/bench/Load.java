package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Turn;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;

/**
 * A JVM under a load that runs in turns.
 *
 * @param driver does the turns, and may be the JVM itself
 * @param others further processes that take part
 */
record Load(Run jvm, Run driver, List<Run> others) {
    /**
     * One turn, in nanoseconds of CPU time for each unit of work. The agent's threads are left out, since they work once a
     * second and a turn is shorter. So is the JIT, to which each switch gives new work.
     *
     * @param ofAll of every process that takes part. A BPF program runs in whichever process causes its event
     */
    record Cost(double ofJvm, double ofAll, long p99Nanos) {}

    static Load of(Run workload) {
        return new Load(workload, workload, List.of());
    }

    Cost turn(Duration length, List<Run> tools) throws IOException {
        List<Run> rest = Stream.of(List.of(driver), others, tools)
                .flatMap(List::stream)
                .filter(run -> run.pid() != jvm.pid())
                .toList();
        long own = -jvm.applicationCpuNanos();
        long foreign = -applicationCpuNanos(rest);
        Turn turn = driver.turn(length);
        own += jvm.applicationCpuNanos();
        foreign += applicationCpuNanos(rest);
        return new Cost((double) own / turn.work(), (double) (own + foreign) / turn.work(), turn.p99Nanos());
    }

    private static long applicationCpuNanos(List<Run> runs) {
        return runs.stream().mapToLong(Run::applicationCpuNanos).sum();
    }

    /** The CPU time of the agent's threads in one long turn, in percent of the application's. */
    double agentThreadsPercent(Duration length) throws IOException {
        long agent = -jvm.agentCpuNanos();
        long application = -jvm.applicationCpuNanos();
        driver.turn(length);
        return 100.0 * (agent + jvm.agentCpuNanos()) / (application + jvm.applicationCpuNanos());
    }
}
