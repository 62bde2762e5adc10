package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.perf.Counters;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** Every Nth occurrence of a software or hardware event. */
final class CounterProvider extends SamplingProvider {
    /**
     * The shortest period for events such as cycles and cpu-clock. Below it, the CPU would do little but run the probe.
     */
    private static final long MIN_FAST_PERIOD = 100_000;

    private final String kind;

    CounterProvider(String kind) {
        this.kind = kind;
    }

    @Override
    public String kind() {
        return kind;
    }

    @Override
    public String targetSyntax() {
        return "EVENT:N";
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) {
        return Counters.generic(kind.equals("software")).stream()
                .map(name -> name + ":" + (isFast(name) ? 1_000_000 : 1))
                .filter(pattern)
                .filter(target -> Counters.opens(target.substring(0, target.indexOf(':'))))
                .toList();
    }

    @Override
    CounterSpec counter(String name, long period) throws BpfException {
        List<String> known = Counters.generic(kind.equals("software"));
        if (!known.contains(name)) {
            throw new BpfException(
                    "sample " + name,
                    "there is no " + kind + " event '" + name + "'",
                    Spelling.choose(name, known, ""));
        } else if (isFast(name) && period < MIN_FAST_PERIOD) {
            throw new BpfException(
                    "sample " + name,
                    "so short a period would slow the whole host",
                    "Use at least " + MIN_FAST_PERIOD + ".");
        }
        return CounterSpec.parse((name.equals("cpu") ? "cpu-clock" : name) + "/period=" + period + "/");
    }

    private static boolean isFast(String name) {
        return name.matches("cpu|.*clock|.*cycles.*|instructions");
    }
}
