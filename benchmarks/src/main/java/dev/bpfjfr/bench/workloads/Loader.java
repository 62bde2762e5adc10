package dev.bpfjfr.bench.workloads;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.sys.Fd;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;

/**
 * Loads BPF programs. The arguments are their number and how many microseconds each stays loaded; with -1, all stay
 * until the JVM exits.
 */
public final class Loader {
    public static final String NAME = "bench_brief";

    private Loader() {}

    public static void main(String[] arguments) throws Exception {
        long lifetime = TimeUnit.MICROSECONDS.toNanos(Long.parseLong(arguments[1]));
        requireNonNull(HostPrograms.loadEmpty("bench_warm"), "the kernel refuses BPF programs")
                .close();
        Cue.measured(() -> {
            for (int i = Integer.parseInt(arguments[0]); i > 0; i--) {
                Fd program = requireNonNull(HostPrograms.loadEmpty(NAME), "the kernel refuses BPF programs");
                if (lifetime >= 0) {
                    LockSupport.parkNanos(lifetime);
                    program.close();
                }
            }
            return "";
        });
    }
}
