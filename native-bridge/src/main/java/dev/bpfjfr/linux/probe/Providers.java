package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import java.util.List;

/** All the kinds of probe. */
public final class Providers {
    private static final List<Provider> ALL = List.of(
            new KprobeProvider(false),
            new KprobeProvider(true),
            new KsyscallProvider(false),
            new KsyscallProvider(true),
            new TracepointProvider(),
            new RawTracepointProvider(),
            new TypedProvider("tp_btf"),
            new TypedProvider("fentry"),
            new TypedProvider("fexit"),
            new UprobeProvider(false),
            new UprobeProvider(true));

    private Providers() {}

    /** The probe that a program's section names. */
    public static Probe ofSection(BpfProgram program) throws BpfException {
        String[] parts = program.section().split("/", 2);
        String action = "attach program '" + program.name() + "'";
        for (Provider provider : ALL) {
            if (!provider.sections().contains(parts[0])) {
                continue;
            } else if (parts.length == 1 || parts[1].isEmpty()) {
                throw new BpfException(
                        action, "SEC(\"" + program.section() + "\") names no target", "Add one after a slash.");
            }
            return new Probe(provider, provider.targetOfSection(parts[1]));
        }
        List<String> known = ALL.stream().map(kind -> kind.sections().get(0)).toList();
        throw new BpfException(
                action,
                "SEC(\"" + program.section() + "\") is not a kind of probe that bpfjfr attaches",
                Spelling.choose(parts[0], known, ""));
    }
}
