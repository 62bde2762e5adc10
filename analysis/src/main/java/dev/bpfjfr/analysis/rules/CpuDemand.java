package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.OmittedStalls;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallSums;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.ThreadIntervals.Period;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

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

    /** The time of some threads, added up. */
    static final class Times {
        long periods;
        long onCpu;
        long queued;

        void add(Period period) {
            periods++;
            onCpu += period.onCpuNanos();
            queued += period.runQueueNanos();
        }
    }

    /** Of all threads but the agent's. */
    final Times all = new Times();

    /** Without BPF, a thread's time in the run queue includes its throttling. This is the most that that can be. */
    long throttledAtMost;

    private final RecordingSummary summary;
    private final boolean young;
    private final long launchEnd;
    private final Times application = new Times();
    private final Times compilers = new Times();
    private final Times sinceStart = new Times();
    private final Times applicationSinceLaunch = new Times();
    private final Times housekeepingSinceLaunch = new Times();
    private final StallSums stallsSinceLaunch = new StallSums();
    private long longestBehindOwn;
    private @Nullable RecordedThread busiestInLongest;

    CpuDemand(RecordingSummary summary) {
        this.summary = summary;
        Coverage coverage = summary.coverage();
        Long jvmStart = summary.measurements().jvmStart();
        young = jvmStart != null && coverage.end() - jvmStart < WARM_UP_NANOS;
        long watchedFrom = coverage.firstActive(FeatureNames.STALLS);
        launchEnd = jvmStart != null && watchedFrom - jvmStart < 20 * SECOND
                ? Math.max(watchedFrom + LAUNCH_NANOS, summary.window().start())
                : coverage.start();
    }

    void add(RecordingModel model, List<StallTime> owned) {
        model.threads().periods().forEach((thread, periods) -> {
            if (!thread.belongsToAgent()) {
                add(thread, periods.stream().filter(model::owns).toList());
            }
        });
        Map<RecordedThread, Boolean> keepsHouse = new HashMap<>();
        Stall longest = null;
        for (StallTime time : owned) {
            if (time.cause() == StallCause.RUN_QUEUE
                    && time.end() > launchEnd
                    && !(time instanceof Stall stall
                            && keepsHouse.computeIfAbsent(stall.thread(), CpuDemand::isHousekeeping))) {
                stallsSinceLaunch.add(time, model.segment().owned());
            }
            if (time instanceof Stall stall
                    && time.activity().isBehindOwnThread()
                    && stall.fullNanos() > longestBehindOwn) {
                longest = stall;
                longestBehindOwn = stall.fullNanos();
            }
        }
        if (longest != null) {
            busiestInLongest = model.threads().busiestOfPools(longest).orElse(null);
        }
    }

    private void add(RecordedThread thread, List<Period> periods) {
        boolean keepsHouse = isHousekeeping(thread);
        boolean compiles = COMPILER.matcher(thread.name()).lookingAt();
        long start = summary.coverage().extent().start();
        for (Period whole : periods) {
            double share = summary.coverage().shareInWindow(whole);
            Period period = new Period(
                    whole.start(),
                    whole.end(),
                    (long) (share * whole.onCpuNanos()),
                    (long) (share * whole.runQueueNanos()),
                    (long) (share * whole.busyNanos()));
            // A thread's first period can reach back to long before the recording.
            if (period.start() >= start - SECOND) {
                all.add(period);
                throttledAtMost +=
                        Math.min(period.runQueueNanos(), summary.counters().throttledNanos(period));
            }
            if (period.end() > launchEnd) {
                (keepsHouse ? housekeepingSinceLaunch : applicationSinceLaunch).add(period);
            }
            if (period.end() > start) {
                sinceStart.add(period);
                if (compiles || !keepsHouse) {
                    (compiles ? compilers : application).add(period);
                }
            }
        }
    }

    /**
     * The waits of the application's threads for a CPU since the launch. A total of omitted waits does not say whose they
     * were, so it counts unless the other threads queued far longer.
     */
    List<StallTime> waits() {
        boolean omittedCount = housekeepingSinceLaunch.queued <= 4 * applicationSinceLaunch.queued;
        return stallsSinceLaunch.all().stream()
                .filter(time -> omittedCount || !(time instanceof OmittedStalls))
                .toList();
    }

    /** The thread that ran most during the longest wait behind the JVM's own threads. */
    Optional<RecordedThread> busiestInLongestWait() {
        return Optional.ofNullable(busiestInLongest);
    }

    boolean endsDuringLaunch() {
        return summary.coverage().end() <= launchEnd;
    }

    boolean usesHardlyAnyCpu() {
        return summary.coverage().has(KernelEvents.THREAD_SUMMARY.name())
                && applicationSinceLaunch.onCpu
                        < IDLE_SHARE_OF_CORE * (summary.coverage().end() - launchEnd);
    }

    /** Whether the JIT compilers of a young JVM are busy, and the application waits no more than that explains. */
    boolean isWarmingUp() {
        return young
                && compilers.onCpu > WARM_UP_COMPILER_SHARE * sinceStart.onCpu
                && application.queued < 1.5 * sinceStart.onCpu;
    }

    private static boolean isHousekeeping(RecordedThread thread) {
        return HOUSEKEEPING.matcher(thread.name()).lookingAt();
    }
}
