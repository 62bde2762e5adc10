package dev.bpfjfr.bench;

import dev.bpfjfr.bench.Load.Cost;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.ToDoubleFunction;
import java.util.stream.DoubleStream;

/**
 * Short turns of one load without and with a tool. A machine's speed drifts by far more than 1%, and so does the quality of
 * the JIT's code from one JVM to the next, but neighbouring turns in one JVM share both.
 */
final class Pairs {
    static final Duration TURN = Duration.ofMillis(200);

    /** Lets the load get going, and what a switch has set off come to an end. */
    private static final Duration RUN_UP = Duration.ofMillis(50);

    private static final Duration LONG_TURN = Duration.ofSeconds(4);
    private static final int LONG_TURNS = 3;

    private record Pair(Cost without, Cost with) {}

    private final List<Pair> pairs = new ArrayList<>();

    private Pairs(int count, Callable<Cost> without, Callable<Cost> with) throws Exception {
        // Each side comes first in half of the pairs, which cancels a steady drift.
        for (int i = 0; i < count; i++) {
            Cost first = (i % 2 == 0 ? without : with).call();
            Cost second = (i % 2 == 0 ? with : without).call();
            pairs.add(i % 2 == 0 ? new Pair(first, second) : new Pair(second, first));
        }
    }

    /** The tool must be off, and is left so. */
    static Pairs of(int count, Load load, Switch tool) throws Exception {
        boolean[] isOn = {false};
        Switch ifChanged = on -> {
            if (isOn[0] != on) {
                tool.set(on);
            }
            isOn[0] = on;
        };
        try {
            return new Pairs(
                    count,
                    () -> {
                        ifChanged.set(false);
                        return turn(load, List.of());
                    },
                    () -> {
                        ifChanged.set(true);
                        return turn(load, tool.processes());
                    });
        } finally {
            ifChanged.set(false);
        }
    }

    /** For a tool that cannot be switched. The interval then leaves out how two JVMs differ by chance. */
    static Pairs ofTwoJvms(int count, Load without, Load with) throws Exception {
        return new Pairs(count, () -> turn(without, List.of()), () -> turn(with, List.of()));
    }

    private static Cost turn(Load load, List<Run> tools) throws Exception {
        load.driver().turn(RUN_UP);
        return load.turn(TURN, tools);
    }

    /** Runs the load until the JIT has compiled it, for the agent both on and off. The agent is left off. */
    static void warmUp(Load load, Switch agent, Duration least) throws Exception {
        long end = System.nanoTime() + least.toNanos();
        long compiling;
        do {
            long before = load.jvm().compilerCpuNanos();
            for (boolean on : new boolean[] {true, false}) {
                agent.set(on);
                load.driver().turn(Duration.ofSeconds(2));
            }
            compiling = load.jvm().compilerCpuNanos() - before;
        } while (System.nanoTime() - end < 0
                || compiling > Duration.ofMillis(400).toNanos());
    }

    /** Prints and returns what the agent adds in the application's threads and in its own, in percent of the JVM's CPU time. */
    static Estimate measureAgent(int count, Load load) throws Exception {
        Switch agent = Switch.agent(List.of(load.jvm()));
        Pairs pairs = of(count, load, agent).print("bpfjfr, in the application");
        agent.set(true);
        DoubleStream.Builder shares = DoubleStream.builder();
        for (int i = 0; i < LONG_TURNS; i++) {
            shares.add(load.agentThreadsPercent(LONG_TURN));
        }
        Estimate threads = Estimate.of(shares.build());
        agent.set(false);
        System.out.printf("  %-30s %s%%%n", "bpfjfr, in its own threads", threads);
        return pairs.addedPercent().plus(threads);
    }

    /** In percent of the JVM's CPU time. */
    Estimate addedPercent() {
        return estimate(pair -> 100 * (pair.with.ofAll() - pair.without.ofAll()) / pair.without.ofJvm());
    }

    /** Noisier than the median, but it includes what happens in only a few turns, such as a garbage collection. */
    private double summedPercent() {
        return 100
                * pairs.stream()
                        .mapToDouble(pair -> pair.with.ofAll() - pair.without.ofAll())
                        .sum()
                / pairs.stream().mapToDouble(pair -> pair.without.ofJvm()).sum();
    }

    private Estimate addedNanos() {
        return estimate(pair -> pair.with.ofAll() - pair.without.ofAll());
    }

    private Estimate estimate(ToDoubleFunction<Pair> figure) {
        return Estimate.of(pairs.stream().mapToDouble(figure));
    }

    Pairs print(String tool) {
        String latency = pairs.get(0).without.p99Nanos() == 0
                ? ""
                : "; p99 times " + estimate(pair -> (double) pair.with.p99Nanos() / pair.without.p99Nanos());
        System.out.printf(
                "  %-30s %s%%, in sum %s%%: %s ns more than %s%s%n",
                tool,
                addedPercent(),
                Estimate.text(summedPercent()),
                addedNanos(),
                Estimate.text(estimate(pair -> pair.without.ofJvm()).median()),
                latency);
        return this;
    }
}
