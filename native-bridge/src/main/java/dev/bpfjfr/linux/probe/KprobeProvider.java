package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Kallsyms;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.perf.Pmu;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.util.List;

/** Kernel functions, through the kprobe PMU: unlike an entry in kprobe_events, such a probe ends with its owner. */
class KprobeProvider extends TraceEventProvider {
    final boolean atReturn;

    KprobeProvider(boolean atReturn) {
        this.atReturn = atReturn;
    }

    @Override
    public String kind() {
        return atReturn ? "kretprobe" : "kprobe";
    }

    @Override
    public List<String> sections() {
        return List.of(kind());
    }

    Location location(String target) throws BpfException {
        return Location.parse(target);
    }

    @Override
    final PerfAttr event(String target, Resources scratch) throws BpfException {
        Pmu pmu = Pmu.find("kprobe");
        Pmu.Format returnBit = pmu == null ? null : pmu.format("retprobe");
        if (pmu == null || returnBit == null) {
            throw new BpfException(
                    "use kprobes",
                    "this kernel has no kprobes",
                    "Use a tracepoint instead, or a kernel built with CONFIG_KPROBE_EVENTS.");
        }
        Location location = location(target);
        return new PerfAttr(pmu.type(), returnBit.place(atReturn ? 1 : 0))
                .config1(scratch.own(NativeMemory.cString(location.function())).address())
                .config2(location.offset());
    }

    @Override
    final BpfException explain(String target, BpfException failure) throws BpfException {
        Errno errno = failure.errno();
        if (!List.of(Errno.ENOENT, Errno.EINVAL, Errno.EILSEQ, Errno.EADDRNOTAVAIL)
                .contains(errno)) {
            return failure;
        }
        String function = location(target).function();
        List<String> known =
                Kallsyms.functions().stream().map(Kallsyms.Symbol::name).toList();
        String action = "probe " + function;
        if (known.contains(function)) {
            return new BpfException(
                    action,
                    "the function exists, but probing it there gave " + errno,
                    "The kernel forbids some functions, names that occur twice, and offsets inside an instruction:"
                            + " probe a caller, or a tracepoint.");
        }
        String call = function.replaceFirst("^sys_", "");
        String remedy = known.contains(Architecture.current().syscallPrefix() + call)
                ? "For the system call, use ksyscall/" + call + "."
                : Spelling.didYouMean(function, known) + "It may have been renamed or inlined: see /proc/kallsyms.";
        return new BpfException(action, "the kernel has no function '" + function + "', " + errno, remedy);
    }
}
