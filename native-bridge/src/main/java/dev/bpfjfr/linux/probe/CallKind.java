package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** The kinds of probe that time a call: pairs of ordinary probes, at its entry and its return. */
public enum CallKind {
    SYSCALL("NAME", "tracepoint", "syscalls:sys_enter_", "tracepoint", "syscalls:sys_exit_"),
    KCALL("FUNCTION", "kprobe", "", "kretprobe", ""),
    UCALL("LIB:FUNCTION", "uprobe", "", "uretprobe", "");

    /** The system calls whose tracepoints are not named as in their manual pages. */
    private static final Map<String, String> TRACEPOINT_NAMES = Map.of(
            "stat",
            "newstat",
            "lstat",
            "newlstat",
            "fstat",
            "newfstat",
            "uname",
            "newuname",
            "sendfile",
            "sendfile64",
            "umount2",
            "umount");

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
        return Providers.probe(entryKind, entryPrefix + kernelName(target));
    }

    public Probe exit(String target) {
        return Providers.probe(returnKind, returnPrefix + kernelName(target));
    }

    /**
     * The targets that match a pattern. They are matched as return probes, because some functions allow only an entry
     * probe.
     */
    public List<String> expand(String pattern, Tracee tracee) throws BpfException {
        if (exit(pattern).isPattern()) {
            return withoutPrefix(
                    exit(pattern).expand(tracee).stream().map(Probe::target).toList());
        } else if (this == SYSCALL && list(new Glob(pattern), tracee).isEmpty()) {
            throw new BpfException(
                    "use " + kind() + ":" + pattern,
                    "the kernel traces no such system call",
                    Spelling.didYouMean(pattern, list(new Glob("*"), tracee))
                            + "The 'list' command shows those it does.");
        }
        return List.of(pattern);
    }

    public List<String> list(Glob pattern, Tracee tracee) throws BpfException {
        Probe all = exit(pattern.text());
        return withoutPrefix(all.provider().list(new Glob(all.target()), tracee));
    }

    private String kernelName(String target) {
        return this == SYSCALL ? TRACEPOINT_NAMES.getOrDefault(target, target) : target;
    }

    private List<String> withoutPrefix(List<String> targets) {
        return targets.stream()
                .map(target -> target.substring(returnPrefix.length()))
                .toList();
    }
}
