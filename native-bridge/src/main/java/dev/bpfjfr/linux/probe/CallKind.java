package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import java.util.List;
import java.util.Locale;

/** The kinds of probe that time a call: pairs of ordinary probes, at its entry and its return. */
public enum CallKind {
    SYSCALL("NAME", "tracepoint", "syscalls:sys_enter_", "tracepoint", "syscalls:sys_exit_"),
    KCALL("FUNCTION", "kprobe", "", "kretprobe", ""),
    UCALL("LIB:FUNCTION", "uprobe", "", "uretprobe", "");

    private final String targetSyntax;
    private final String entryKind;
    private final String entryPrefix;
    private final String returnKind;
    private final String returnPrefix;

    CallKind(String targetSyntax, String entryKind, String entryPrefix, String returnKind, String returnPrefix) {
        this.targetSyntax = targetSyntax;
        this.entryKind = entryKind;
        this.entryPrefix = entryPrefix;
        this.returnKind = returnKind;
        this.returnPrefix = returnPrefix;
    }

    public String kind() {
        return name().toLowerCase(Locale.ROOT);
    }

    public String targetSyntax() {
        return targetSyntax;
    }

    public Probe entry(String target) {
        return Providers.probe(entryKind, entryPrefix + target);
    }

    public Probe exit(String target) {
        return Providers.probe(returnKind, returnPrefix + target);
    }

    /** The targets that a pattern stands for. It is the return probe that decides, as it is the choosier. */
    public List<String> expand(String pattern) throws BpfException {
        return withoutPrefix(exit(pattern).expand().stream().map(Probe::target).toList());
    }

    public List<String> list(Glob pattern) throws BpfException {
        Probe all = exit(pattern.text());
        return withoutPrefix(all.provider().list(new Glob(all.target())));
    }

    private List<String> withoutPrefix(List<String> targets) {
        return targets.stream()
                .map(target -> target.substring(returnPrefix.length()))
                .toList();
    }
}
