package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.Tracee;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;

/**
 * USDT probes in a program or library. libbpf attaches them, because it also fills the maps that tell the BPF program
 * where the arguments are.
 */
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
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        ProbePmu.require("uprobe");
        Libraries.Target target = Libraries.split(pattern.text(), 2, tracee);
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
    public void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException {
        // Without the PMU, libbpf would fall back to uprobe_events, whose entries can outlive this process.
        ProbePmu.require("uprobe");
        Libraries.Target parts = Libraries.split(target, 2, scope.tracee());
        Set<String> known = parts.binary().usdtProbes();
        if (!known.contains(parts.rest())) {
            throw new BpfException(
                    "probe " + target,
                    parts.binary().path() + " has no USDT probe " + parts.rest(),
                    Spelling.didYouMean(parts.rest(), known) + "The 'list' command shows those it has.");
        }
        String[] name = parts.rest().split(":", 2);
        if (scope.tracee() instanceof OtherProcess jvm) {
            requireUnwritableBy(jvm, parts.binary().path(), parts.file());
        }
        program.attachUsdt(parts.file(), name[0], name[1], scope.pid(), owner);
    }

    /** Refuses a file that the traced JVM could have written, since libbpf parses it with this process's privileges. */
    private static void requireUnwritableBy(OtherProcess jvm, Path path, Path reachable) throws BpfException {
        try {
            long owner = Integer.toUnsignedLong((Integer) Files.getAttribute(reachable, "unix:uid"));
            int writableByOthers = (Integer) Files.getAttribute(reachable, "unix:mode") & 0b010_010;
            if (owner == 0 && jvm.userId() != 0 && writableByOthers == 0) {
                return;
            }
        } catch (IOException e) {
            throw new BpfException("read " + path, String.valueOf(e.getMessage()), "Check the path.");
        }
        throw new BpfException(
                "read the USDT probes of " + path,
                "the traced JVM could have written that file, and libbpf would parse it with privileges",
                "Make it root's and run the JVM as another user, or use a uprobe.");
    }
}
