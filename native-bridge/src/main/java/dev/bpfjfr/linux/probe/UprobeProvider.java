package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.elf.Binary;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** Functions of a program or library. They are probed through the uprobe PMU, so no probe outlives this process. */
final class UprobeProvider extends TraceEventProvider {
    private final boolean atReturn;

    UprobeProvider(boolean atReturn) {
        this.atReturn = atReturn;
    }

    @Override
    public String kind() {
        return atReturn ? "uretprobe" : "uprobe";
    }

    @Override
    public String targetSyntax() {
        return "LIB:FUNCTION";
    }

    @Override
    public Context context() {
        return Context.REGISTERS;
    }

    @Override
    public List<String> sections() {
        return List.of(kind(), kind() + ".s");
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        ProbePmu.require("uprobe");
        Libraries.Target target = Libraries.split(pattern.text(), 1, tracee);
        return target.binary().functions().keySet().stream()
                .filter(new Glob(target.rest()))
                .filter(function -> !target.binary().ambiguous().contains(function))
                .filter(function -> !atReturn || ReturnProbeSafety.danger(target.binary(), function, tracee) == null)
                .map(function -> target.library() + ":" + function)
                .toList();
    }

    @Override
    public Signature signature(String target) {
        return atReturn ? Signature.UNKNOWN.atReturn() : Signature.UNKNOWN.atEntry();
    }

    @Override
    public void prepare(BpfProgram program, String target, Tracee tracee) throws BpfException {
        fileOffset(Libraries.split(target, 1, tracee), tracee);
    }

    @Override
    PerfAttr event(String target, Tracee tracee, Resources scratch) throws BpfException {
        Libraries.Target parts = Libraries.split(target, 1, tracee);
        return ProbePmu.require("uprobe").event(atReturn, parts.file().toString(), fileOffset(parts, tracee), scratch);
    }

    @Override
    boolean isPerProcess() {
        return true;
    }

    private long fileOffset(Libraries.Target target, Tracee tracee) throws BpfException {
        Binary binary = target.binary();
        Location location = Location.parse(target.rest());
        String function = location.function();
        Long offset = binary.functions().get(function);
        String action = "probe " + function;
        if (location.offset() != 0) {
            throw new BpfException(
                    action,
                    "the kernel would put a breakpoint at that offset even in the middle of an instruction",
                    "Probe the function's entry, or add a USDT probe there.");
        } else if (binary.ambiguous().contains(function)) {
            throw new BpfException(
                    action, binary.path() + " has several static functions of that name", "Probe their callers.");
        } else if (binary.indirect().contains(function)) {
            throw new BpfException(
                    action,
                    function + " only chooses among implementations at link time, so a probe would never fire",
                    "Probe one of those, or a caller.");
        } else if (offset == null) {
            throw new BpfException(
                    action,
                    binary.path() + " has no function '" + function + "'",
                    Spelling.didYouMean(function, binary.functions().keySet())
                            + "The 'list' command shows those it has.");
        }
        String danger = atReturn ? ReturnProbeSafety.danger(binary, function, tracee) : null;
        if (danger != null) {
            throw new BpfException(
                    action,
                    "a return probe replaces the return address on the stack, and could crash the JVM because "
                            + danger,
                    "Use uprobe: for its entry, or time a function that it calls.");
        }
        return offset;
    }
}
