package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;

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
    Location location(String target) {
        return new Location(Architecture.current().syscallPrefix() + target, 0);
    }
}
