package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** Kernel functions. */
class KprobeProvider extends TraceEventProvider {
    private static final List<Errno> BAD_TARGET_ERRORS =
            List.of(Errno.ENOENT, Errno.EINVAL, Errno.EILSEQ, Errno.EADDRNOTAVAIL);

    final boolean atReturn;

    KprobeProvider(boolean atReturn) {
        this.atReturn = atReturn;
    }

    @Override
    public String kind() {
        return atReturn ? "kretprobe" : "kprobe";
    }

    @Override
    public String targetSyntax() {
        return atReturn ? "FUNCTION" : "FUNCTION[+OFFSET]";
    }

    @Override
    public final Context context() {
        return Context.REGISTERS;
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        ProbePmu.require("kprobe");
        return KernelFunctions.matching(pattern);
    }

    @Override
    public final Signature signature(String target) throws BpfException {
        Location location = location(target);
        // Inside a function, the registers no longer hold its arguments.
        Signature signature = location.offset() != 0 ? Signature.NONE : KernelBtf.function(location.function());
        return atReturn ? signature.atReturn() : signature.atEntry();
    }

    Location location(String target) throws BpfException {
        return Location.parse(target);
    }

    @Override
    final PerfAttr event(String target, Tracee tracee, Resources scratch) throws BpfException {
        Location location = location(target);
        return ProbePmu.require("kprobe").event(atReturn, location.function(), location.offset(), scratch);
    }

    @Override
    final BpfException explain(String target, BpfException failure) throws BpfException {
        return BAD_TARGET_ERRORS.contains(failure.errno())
                ? KernelFunctions.explain(location(target).function(), failure.errno())
                : failure;
    }
}
