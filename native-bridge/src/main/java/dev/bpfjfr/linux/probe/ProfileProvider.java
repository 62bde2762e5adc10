package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/** A timer on each CPU. */
final class ProfileProvider extends SamplingProvider {
    private static final int MAX_HERTZ = 10_000;

    @Override
    public String kind() {
        return "profile";
    }

    @Override
    public String targetSyntax() {
        return "hz:N";
    }

    @Override
    public List<String> list(Glob pattern, Tracee tracee) {
        return Stream.of("hz:99").filter(pattern).toList();
    }

    @Override
    CounterSpec counter(String unit, long hertz) throws BpfException {
        if (!unit.equalsIgnoreCase("hz") || hertz > MAX_HERTZ) {
            throw new BpfException(
                    "sample", "that is not a rate of at most " + MAX_HERTZ + " Hz", "Write it like profile:hz:99.");
        }
        // Uses period=, because freq= is limited by kernel.perf_event_max_sample_rate, which the kernel can lower at
        // any time.
        return CounterSpec.parse("cpu-clock/period=" + TimeUnit.SECONDS.toNanos(1) / hertz + "/");
    }
}
