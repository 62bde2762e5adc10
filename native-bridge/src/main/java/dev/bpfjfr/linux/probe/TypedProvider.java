package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.Links;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.Tracee;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/** Probes whose target is found in the kernel's BTF and fixed when the program is loaded. */
record TypedProvider(String kind) implements Provider {
    @Override
    public String targetSyntax() {
        return isTracepoint() ? "NAME" : "FUNCTION";
    }

    @Override
    public Context context() {
        return Context.TYPED_ARGUMENTS;
    }

    @Override
    public boolean hasBuiltInProgram() {
        return kind.equals("fentry");
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        if (isTracepoint()) {
            return KernelBtf.rawTracepoints().stream().filter(pattern).sorted().toList();
        }
        Set<String> typed = new HashSet<>(KernelBtf.functions());
        return KernelFunctions.matching(pattern).stream()
                .filter(typed::contains)
                .toList();
    }

    @Override
    public Signature signature(String target) {
        return isTracepoint()
                ? KernelBtf.rawTracepoint(target)
                : KernelBtf.function(target).atEntry();
    }

    @Override
    public void prepare(BpfProgram program, String target, Tracee tracee) throws BpfException {
        if (!program.section().matches(kind + "(\\.s)?(/.*)?")) {
            throw new BpfException(
                    "attach", "it was compiled for SEC(\"" + program.section() + "\")", "Choose a probe of that kind.");
        } else if (program.section().equals(kind + "/" + target) || program.setAttachTarget(target)) {
            // If the section name already gives this target, libbpf resolves it, or fails, when the object is loaded.
            return;
        }
        List<String> known = isTracepoint() ? KernelBtf.rawTracepoints() : KernelBtf.functions();
        throw new BpfException(
                "attach",
                "the kernel's BTF has no '" + target + "'",
                KernelFunctions.suggest(target, known) + "The 'list' command shows what it has.");
    }

    @Override
    public void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException {
        owner.own(Links.openRawTracepoint(
                null, program.fd(), "This kernel cannot hook it that way: use a kprobe or a tracepoint."));
    }

    private boolean isTracepoint() {
        return kind.equals("tp_btf");
    }
}
