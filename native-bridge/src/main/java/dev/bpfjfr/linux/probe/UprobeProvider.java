package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.Pmu;
import java.nio.file.Path;
import java.util.List;

/** Functions of a program or library, as {@code LIB:FUNCTION}. */
record UprobeProvider(boolean atReturn) implements Provider {
    @Override
    public String kind() {
        return atReturn ? "uretprobe" : "uprobe";
    }

    @Override
    public List<String> sections() {
        return List.of(kind(), kind() + ".s");
    }

    @Override
    public void attach(BpfProgram program, String target, int pid, Resources owner) throws BpfException {
        // Without the PMU libbpf would write to uprobe_events, where the probe survives a crash.
        if (Pmu.find("uprobe") == null) {
            throw new BpfException(
                    "use uprobes", "this kernel has no uprobes", "Use a kernel built with CONFIG_UPROBE_EVENTS.");
        }
        int colon = target.lastIndexOf(':');
        if (colon < 1) {
            throw new BpfException("probe " + target, "it names no library", "Write it like libc:malloc.");
        }
        Location location = Location.parse(target.substring(colon + 1));
        Path binary = Libraries.resolve(target.substring(0, colon));
        program.attachUprobe(binary, location.function(), location.offset(), atReturn, pid, owner);
    }
}
