package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PerCpu;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.util.List;

/** Probes that fire each time a counter has advanced by some amount. They need an event on every CPU. */
abstract class SamplingProvider implements Provider {
    /** The counter, with its period or frequency, that {@code NAME:NUMBER} stands for. */
    abstract CounterSpec counter(String name, long number) throws BpfException;

    @Override
    public final Context context() {
        return Context.SAMPLE;
    }

    @Override
    public final List<String> sections() {
        return List.of("perf_event");
    }

    @Override
    public final Signature signature(String target) {
        return Signature.NONE;
    }

    @Override
    public final void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException {
        if (!target.matches("[\\w-]+:[1-9]\\d{0,17}")) {
            throw new BpfException(
                    "sample " + target,
                    "it does not end in a positive number",
                    "Write it like " + kind() + ":" + targetSyntax() + ".");
        }
        String[] parts = target.split(":", 2);
        Counter counter = new Counter(counter(parts[0], Long.parseLong(parts[1])));
        PerCpu.open(cpu -> true, (cpu, held) -> held.own(counter.openOnCpu(cpu)).attachAndEnable(program.fd()), owner);
    }
}
