package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import java.util.List;

/** Probes whose target is found in the kernel's BTF and fixed when the program is loaded. */
record TypedProvider(String kind) implements Provider {
    @Override
    public List<String> sections() {
        return List.of(kind);
    }

    @Override
    public void attach(BpfProgram program, String target, int pid, Resources owner) throws BpfException {
        owner.own(Links.openRawTracepoint(
                null, program.fd(), "This kernel cannot hook it that way: use a kprobe or a tracepoint."));
    }
}
