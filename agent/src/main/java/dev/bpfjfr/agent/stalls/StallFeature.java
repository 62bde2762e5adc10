package dev.bpfjfr.agent.stalls;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import java.time.Duration;

/** Starts the stall programs, for {@code stalls=} or only for the totals that {@code method=} reads. */
public final class StallFeature {
    public static final String NAME = "stalls";

    private StallFeature() {}

    public static boolean isWanted(Options options) {
        return options.stalls() != null || !options.methods().isEmpty();
    }

    public static Feature feature(Options options) {
        boolean forMethods = !options.methods().isEmpty();
        String name = options.stalls() == null ? "thread-times" : NAME;
        return new Feature(name, forMethods || options.names("stalls") || options.recordsIdle(), context -> {
            try {
                return start(options, forMethods, context);
            } catch (BpfException e) {
                throw e.whileTrying(options.stalls() == null ? "account for the time of methods" : "record stalls");
            }
        });
    }

    private static Source start(Options options, boolean forMethods, Context context) throws BpfException {
        Duration threshold = options.stalls();
        Syscalls syscalls = new Syscalls();
        StallPrograms programs = new StallPrograms(syscalls, threshold != null, options.recordsIdle(), context);
        // An unprivileged JVM gets this descriptor.
        programs.map("slots").entries().freeze();
        context.shareThreadSlots(programs.map("slots").fd());
        // Once the programs are gone, the slots would tell of stalls that never end.
        context.resources().own(() -> context.shareThreadSlots(-1));
        if (threshold == null) {
            programs.attach(true, false, false);
            return Source.NONE;
        }
        return new StallSource(programs, syscalls, threshold, forMethods, context);
    }
}
