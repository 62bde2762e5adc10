package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.PerfEvent;

/** A place to attach a program to. */
public record Probe(Provider provider, String target) {
    public void attach(BpfProgram program, Resources owner) throws BpfException {
        attach(program, PerfEvent.ANY_PROCESS, owner);
    }

    /** See {@link Provider#attach}. */
    public void attach(BpfProgram program, int pid, Resources owner) throws BpfException {
        try {
            provider.attach(program, target, pid, owner);
        } catch (BpfException e) {
            throw e.whileTrying("attach program '" + program.name() + "' to " + this);
        }
    }

    @Override
    public String toString() {
        return provider.kind() + ":" + target;
    }
}
