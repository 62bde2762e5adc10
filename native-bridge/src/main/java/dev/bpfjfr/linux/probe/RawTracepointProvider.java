package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** Tracepoints with their raw arguments. They need no tracefs. */
final class RawTracepointProvider implements Provider {
    @Override
    public String kind() {
        return "rawtracepoint";
    }

    @Override
    public String targetSyntax() {
        return "NAME";
    }

    @Override
    public Context context() {
        return Context.RAW_ARGUMENTS;
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        return KernelBtf.rawTracepoints().stream().filter(pattern).sorted().toList();
    }

    @Override
    public Signature signature(String target) {
        return KernelBtf.rawTracepoint(target);
    }

    @Override
    public List<String> sections() {
        return List.of("raw_tp", "raw_tracepoint");
    }

    @Override
    public void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException {
        try {
            owner.own(Links.openRawTracepoint(
                    target, program.fd(), "Check that the program reads no more arguments than the tracepoint has."));
        } catch (BpfException e) {
            if (!e.is(Errno.ENOENT)) {
                throw e;
            }
            throw new BpfException(
                    "find tracepoint " + target,
                    "the kernel has no such tracepoint",
                    Spelling.didYouMean(target, KernelBtf.rawTracepoints()) + "Give its name without the group.");
        }
    }
}
