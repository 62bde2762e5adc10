package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.perf.Pmu;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.Locale;

/**
 * The kprobe or uprobe PMU. Its probes are removed when their file descriptor closes, whereas an entry in kprobe_events
 * or uprobe_events would outlive the process.
 */
record ProbePmu(int type, Pmu.Format returnBit) {
    static ProbePmu require(String name) throws BpfException {
        Pmu pmu = Pmu.find(name);
        Pmu.Format returnBit = pmu == null ? null : pmu.format("retprobe");
        if (pmu == null || returnBit == null) {
            throw new BpfException(
                    "use " + name + "s",
                    "this kernel has no " + name + "s",
                    "Use a tracepoint instead, or a kernel built with CONFIG_" + name.toUpperCase(Locale.ROOT)
                            + "_EVENTS.");
        }
        return new ProbePmu(pmu.type(), returnBit);
    }

    /** @param name a kernel function, or a file */
    PerfAttr event(boolean atReturn, String name, long offset, Resources scratch) {
        return new PerfAttr(type, returnBit.place(atReturn ? 1 : 0))
                .config1(scratch.own(NativeMemory.cString(name)).address())
                .config2(offset);
    }
}
