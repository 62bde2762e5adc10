package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.time.Duration;

/** Starts the stall programs, for {@code stalls=} or only for the totals that {@code method=} reads. */
public final class StallFeature {
    private StallFeature() {}

    public static Feature feature(StallSettings settings) {
        boolean recordsStalls = settings.threshold() != null;
        return new Feature(
                recordsStalls ? FeatureNames.STALLS : FeatureNames.THREAD_TIMES, settings.requested(), context -> {
                    try {
                        return start(settings, context);
                    } catch (BpfException e) {
                        throw e.whileTrying(recordsStalls ? "record stalls" : "account for the time of methods");
                    }
                });
    }

    private static Source start(StallSettings settings, FeatureContext context) throws BpfException {
        Duration threshold = settings.threshold();
        StallPrograms programs = new StallPrograms(threshold != null, settings.recordsIdle(), context);
        // An unprivileged JVM gets these descriptors, and must not write through them.
        programs.map("slots").entries().freeze();
        programs.map("waits").entries().freeze();
        Source source = Source.NONE;
        if (threshold == null) {
            programs.attach(true, false, false);
        } else {
            source = new StallSource(programs, threshold, settings, context);
        }

        context.shareWaitTable(programs.map("waits").fd(), programs.waitLayout());
        context.shareThreadSlots(programs.map("slots").fd(), programs.slotLayout());
        return source;
    }
}
