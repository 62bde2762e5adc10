package dev.bpfjfr.bench;

import java.util.ArrayList;
import java.util.List;

/** Something whose cost is measured by turning it on and off. */
interface Switch {
    void set(boolean on) throws Exception;

    /** The processes that it runs while it is on. Their CPU time is part of its cost. */
    default List<Run> processes() {
        return List.of();
    }

    /** All of the agent, in JVMs that {@link Run#switchable} started. */
    static Switch agent(List<Run> jvms) {
        return on -> {
            for (Run jvm : jvms) {
                hooks(jvm).set(on);
                kernelSide(jvm).set(on);
            }
        };
    }

    static Switch hooks(Run jvm) {
        return on -> jvm.ask("!hooks " + on);
    }

    /** A switch that did nothing would make the agent look free, so this waits until the kernel shows its effect. */
    static Switch kernelSide(Run jvm) {
        return on -> {
            jvm.ask("!kernel " + on);
            for (int tries = 0; jvm.hooksContextSwitches() != on; tries++) {
                if (tries == 1000) {
                    throw new IllegalStateException("The agent did not switch its BPF programs " + (on ? "on" : "off"));
                }
                Thread.sleep(10);
            }
        };
    }

    static Switch asyncProfiler(Run jvm) {
        return on -> jvm.ask("!profiler " + on);
    }

    static Switch tool(Object... command) {
        List<Run> running = new ArrayList<>();
        return new Switch() {
            @Override
            public void set(boolean on) throws Exception {
                running.forEach(Run::close);
                running.clear();
                if (on) {
                    running.add(Run.tool(command));
                }
            }

            @Override
            public List<Run> processes() {
                return running;
            }
        };
    }
}
