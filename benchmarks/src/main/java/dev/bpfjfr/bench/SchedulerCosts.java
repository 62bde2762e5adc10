package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.Idle;
import dev.bpfjfr.bench.workloads.PingPong;
import dev.bpfjfr.bench.workloads.SocketReaders;
import dev.bpfjfr.bench.workloads.Spinners;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** What the defaults cost threads that do little but switch, in the JVM and in other processes. */
final class SchedulerCosts {
    private static final int PAIRS_PER_REPEAT = 20;
    private static final Duration WARM_UP = Duration.ofSeconds(8);
    private static final List<String> AGENT = List.of(Run.recordingAgent(""));

    private SchedulerCosts() {}

    static void threads(int repeats) throws Exception {
        threads("16 busy threads: CPU for a round of arithmetic", Spinners.class, 16, repeats);
        threads("500 threads in socket reads: CPU for a read", SocketReaders.class, 500, repeats);
    }

    private static void threads(String title, Class<?> workload, int threads, int repeats) throws Exception {
        System.out.println("\n" + title);
        try (Run app = Run.workload(AGENT, workload, threads)) {
            Load load = Load.of(app);
            Pairs.warmUp(load, Switch.agent(List.of(app)), WARM_UP);
            Pairs.measureAgent(PAIRS_PER_REPEAT * repeats, load).judge("% more than with the agent off", 1);
            Pairs.of(PAIRS_PER_REPEAT * repeats / 2, load, on -> {}).print("nothing, as a control");
        }
    }

    static void switches(int repeats) throws Exception {
        System.out.println("\nTwo threads in a ping-pong on one CPU: CPU for a switch");
        int count = PAIRS_PER_REPEAT * repeats / 4;
        try (Run app = Run.workload(AGENT, PingPong.class);
                EmptyPrograms floor = EmptyPrograms.onScheduler()) {
            Load load = Load.of(app);
            Pairs.warmUp(load, Switch.agent(List.of(app)), WARM_UP);
            Estimate agent = Pairs.measureAgent(2 * count, load);
            Pairs.of(2 * count, load, floor).print("empty BPF programs");
            for (String peer : List.of("runqslower", "offcputime")) {
                Pairs ofPeer = Pairs.of(count, load, Switch.tool(peer, "-p", app.pid()));
                agent.judge("% beside " + peer, ofPeer.print(peer).addedPercent());
            }
        }
    }

    static void neighbours(int repeats) throws Exception {
        System.out.println("\nThe same ping-pong in a process that is not traced: CPU for a switch");
        int count = PAIRS_PER_REPEAT * repeats / 2;
        List<Run> jvms = new ArrayList<>();
        try (Run app = Run.workload(List.of(), PingPong.class);
                EmptyPrograms floor = EmptyPrograms.onScheduler()) {
            Load load = Load.of(app);
            app.turn(Duration.ofSeconds(2));
            Pairs.of(count, load, floor).print("one set of empty BPF programs");
            for (int traced : new int[] {1, 10}) {
                while (jvms.size() < traced) {
                    // The JIT would compete with the ping-pong after each switch.
                    jvms.add(Run.workload(
                            List.of(Run.agent("strict=on,file=/dev/null"), "-XX:TieredStopAtLevel=1"), Idle.class, 0));
                }
                Switch agents = Switch.agent(jvms);
                agents.set(true);
                agents.set(false);
                Pairs.of(traced == 1 ? count : count / 2, load, agents)
                        .print(traced + " traced")
                        .addedPercent()
                        .judge("% more", traced);
            }
        } finally {
            jvms.forEach(Run::close);
        }
    }
}
