package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.ThreadIntervals.Period;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import java.util.regex.Pattern;

/** What the application wanted of the CPUs, apart from the JVM's launch and its housekeeping. */
final class CpuDemand {
    private static final long SECOND = TimeUnit.SECONDS.toNanos(1);

    /** From the start of the agent's recording of stalls, in a JVM that has just started. */
    private static final long LAUNCH_NANOS = SECOND / 2;

    private static final long WARM_UP_NANOS = 120 * SECOND;
    private static final double IDLE_SHARE_OF_CORE = 0.02;
    private static final double WARM_UP_COMPILER_SHARE = 0.2;

    /** The kernel's names are cut to 15 bytes, and may be all that is known. */
    private static final Pattern COMPILER = Pattern.compile("C[12] CompilerThre|JVMCI");

    private static final Pattern HOUSEKEEPING = Pattern.compile(COMPILER.pattern()
            + "|VM |GC Thread|G1 |[XZ](Worker|Driver|Director|Stat|Un)|Shenandoah|RuntimeWorker|JFR |Sweeper thread"
            + "|Service Thread|Monitor Deflati|Common-Cleaner|Signal Dispatch|Attach Listener|Notification Th");

    private final RecordingModel model;
    private final boolean young;
    private final long launchEnd;

    CpuDemand(RecordingModel model) {
        this.model = model;
        Long jvmStart = model.measurements().jvmStart();
        young = jvmStart != null && model.coverage().end() - jvmStart < WARM_UP_NANOS;
        long watchedFrom = model.coverage().firstActive(FeatureNames.STALLS);
        launchEnd = jvmStart != null && watchedFrom - jvmStart < 20 * SECOND
                ? watchedFrom + LAUNCH_NANOS
                : model.coverage().start();
    }

    /**
     * The waits of the application's threads for a CPU since the launch. A total of omitted waits does not say whose they
     * were, so it counts unless the other threads queued far longer.
     */
    List<StallTime> waits() {
        boolean totalsCount = sum(CpuDemand::isHousekeeping, launchEnd, Period::runQueueNanos)
                <= 4 * sum(thread -> !isHousekeeping(thread), launchEnd, Period::runQueueNanos);
        return model.stallTime(StallCause.RUN_QUEUE).stream()
                .filter(time -> time.end() > launchEnd)
                .filter(time -> time instanceof Stall stall ? !isHousekeeping(stall.thread()) : totalsCount)
                .toList();
    }

    boolean endsDuringLaunch() {
        return model.coverage().end() <= launchEnd;
    }

    boolean usesHardlyAnyCpu() {
        return model.coverage().has(KernelEvents.THREAD_SUMMARY.name())
                && sum(thread -> !isHousekeeping(thread), launchEnd, Period::onCpuNanos)
                        < IDLE_SHARE_OF_CORE * (model.coverage().end() - launchEnd);
    }

    /** Whether the JIT compilers of a young JVM are busy, and the application waits no more than that explains. */
    boolean isWarmingUp() {
        long start = model.coverage().start();
        long onCpu = sum(thread -> true, start, Period::onCpuNanos);
        long compiling = sum(thread -> COMPILER.matcher(thread.name()).lookingAt(), start, Period::onCpuNanos);
        return young
                && compiling > WARM_UP_COMPILER_SHARE * onCpu
                && sum(thread -> !isHousekeeping(thread), start, Period::runQueueNanos) < 1.5 * onCpu;
    }

    private long sum(Predicate<RecordedThread> threads, long endingAfter, ToLongFunction<Period> part) {
        return model.threads()
                .periods(threads)
                .filter(period -> period.end() > endingAfter)
                .mapToLong(part)
                .sum();
    }

    private static boolean isHousekeeping(RecordedThread thread) {
        return HOUSEKEEPING.matcher(thread.name()).lookingAt();
    }
}
