package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** A kprobe on a system call's entry point, whose name depends on the architecture. */
final class KsyscallProvider extends KprobeProvider {
    KsyscallProvider(boolean atReturn) {
        super(atReturn);
    }

    @Override
    public String kind() {
        return atReturn ? "kretsyscall" : "ksyscall";
    }

    @Override
    public String targetSyntax() {
        return "NAME";
    }

    @Override
    public boolean hasBuiltInProgram() {
        return false;
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        String prefix = Architecture.current().syscallPrefix();
        return super.list(new Glob(prefix + pattern.text()), tracee).stream()
                .map(name -> name.substring(prefix.length()))
                .toList();
    }

    @Override
    Location location(String target) {
        return new Location(Architecture.current().syscallPrefix() + target, 0);
    }
}
