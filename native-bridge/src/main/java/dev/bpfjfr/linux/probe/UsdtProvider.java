package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;
import java.util.Set;

/** Static probes in a program or library. libbpf attaches them, since it also tells the program where the arguments are. */
final class UsdtProvider implements Provider {
    @Override
    public String kind() {
        return "usdt";
    }

    @Override
    public String targetSyntax() {
        return "LIB:PROVIDER:NAME";
    }

    @Override
    public Context context() {
        return Context.USDT;
    }

    @Override
    public List<String> list(Glob pattern) throws BpfException {
        ProbePmu.require("uprobe");
        Libraries.Target target = Libraries.split(pattern.text(), 2);
        return target.binary().usdtProbes().stream()
                .filter(new Glob(target.rest()))
                .map(probe -> target.library() + ":" + probe)
                .toList();
    }

    @Override
    public Signature signature(String target) {
        return Signature.UNKNOWN.atEntry();
    }

    @Override
    public void attach(BpfProgram program, String target, int pid, Resources owner) throws BpfException {
        // Without the PMU, libbpf would write to uprobe_events.
        ProbePmu.require("uprobe");
        Libraries.Target parts = Libraries.split(target, 2);
        Set<String> known = parts.binary().usdtProbes();
        if (!known.contains(parts.rest())) {
            throw new BpfException(
                    "probe " + target,
                    parts.binary().path() + " has no USDT probe " + parts.rest(),
                    Spelling.didYouMean(parts.rest(), known) + "The 'list' command shows those it has.");
        }
        String[] name = parts.rest().split(":", 2);
        OtherProcess jvm = Tracee.other();
        if (jvm != null) {
            ForeignFiles.requireOutOfReach(jvm, parts.binary().path(), parts.file());
        }
        program.attachUsdt(parts.file(), name[0], name[1], pid, owner);
    }
}
