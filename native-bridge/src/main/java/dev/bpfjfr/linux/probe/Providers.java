package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import java.util.List;
import java.util.Optional;

/** All the kinds of probe. */
public final class Providers {
    public static final List<Provider> ALL = List.of(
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
            new UprobeProvider(true),
            new UsdtProvider(),
            new ProfileProvider(),
            new CounterProvider("software"),
            new CounterProvider("hardware"));

    private Providers() {}

    public static Optional<Provider> find(String kind) {
        return ALL.stream()
                .filter(provider -> provider.kind().equalsIgnoreCase(kind))
                .findFirst();
    }

    /** For a kind that is known to exist. */
    public static Probe probe(String kind, String target) {
        return new Probe(find(kind).orElseThrow(), target);
    }

    /** The probe that a program's section names. */
    public static Probe ofSection(BpfProgram program) throws BpfException {
        String[] parts = program.section().split("/", 2);
        String action = "attach program '" + program.name() + "'";
        String section = "SEC(\"" + program.section() + "\")";
        String remedy =
                "Name its probe with attach." + program.name() + "=, or leave it out with skip=" + program.name() + ".";
        for (Provider provider : ALL) {
            if (!provider.sections().contains(parts[0])) {
                continue;
            } else if (parts.length == 1 || parts[1].isEmpty()) {
                throw new BpfException(action, section + " names no target", remedy);
            }
            return new Probe(provider, provider.targetOfSection(parts[1]));
        }
        List<String> known =
                ALL.stream().flatMap(kind -> kind.sections().stream()).toList();
        throw new BpfException(
                action,
                section + " is not a kind of probe that bpfjfr attaches",
                Spelling.didYouMean(parts[0], known) + remedy);
    }
}
