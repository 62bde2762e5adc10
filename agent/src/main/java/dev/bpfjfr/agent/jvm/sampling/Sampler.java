package dev.bpfjfr.agent.jvm.sampling;

import java.util.function.Consumer;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import org.jspecify.annotations.Nullable;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.agent.jvm.recording.Trigger;
import static java.util.Objects.requireNonNull;

/** The passes of the sampling thread, and their pace. Only that thread may use it. */
final class Sampler {
    private static final long SECOND_NANOS = 1_000_000_000;

    /** Between samples, and while threads work but none is slow yet. */
    private static final long SAMPLING_NANOS = 5_000_000;

    private static final long SCANNING_NANOS = 10_000_000;

    /** For passes. Sockets, stacks and summaries have shares of their own. */
    private static final long CPU_NANOS_PER_SECOND = 8_000_000;

    private static final long BURST_CPU_NANOS = 500_000_000;

    /** A timer can be this late without a pause. */
    private static final long SLACK_NANOS = 5_000_000;

    private final TokenBucket cpu = new TokenBucket(CPU_NANOS_PER_SECOND, BURST_CPU_NANOS, System::nanoTime);
    private final SchedStat own = new SchedStat();
    private final SchedStat ownBefore = new SchedStat();
    private final Sockets sockets = new Sockets();
    private final ProcFile ownFile;
    private final SampledStates states;
    private final Wakeups wakeups;
    private final SummaryWriter summaries;
    private final @Nullable Sampling sampling;
    private final CgroupWriter cgroup;
    private final NetworkWriter network;
    private long secondIsDue = System.nanoTime();
    private long plannedNanos;
    private long unbudgetedNanos;

    /** The part that needs the process's own memory. */
    private record Sampling(OsThreadIds ids, Watches watches, Watch.Tools tools) {}

    /** What a sampler is made from. */
    record Context(JdkAccess jdk, boolean mayCallNatively, Options options, EventRelay relay, Trigger trigger) {}

    Sampler(Context context, SampledStates states, Wakeups wakeups, long threadStart, Consumer<String> degrade)
            throws ReflectiveOperationException, InterruptedException {
        this.states = states;
        this.wakeups = wakeups;
        ProcFile.Opener files = new ProcFile.Opener(context.jdk);
        ownFile = requireNonNull(files.open("/proc/thread-self/schedstat"));
        cgroup = new CgroupWriter(context.relay);
        network = new NetworkWriter(context.relay, sockets);
        sampling = startSampling(context, files, degrade);
        summaries = new SummaryWriter(context.relay, files, sampling == null ? null : sampling.ids, threadStart);
        own.read(ownFile);
    }

    private @Nullable Sampling startSampling(Context context, ProcFile.Opener files, Consumer<String> degrade)
            throws ReflectiveOperationException, InterruptedException {
        ProcFile memory = files.open("/proc/self/mem");
        if (memory == null) {
            degrade.accept("No wait is sampled: /proc/self/mem is closed, as in a JVM that has file capabilities or has changed its user.");
            return null;
        }
        try {
            OsThreadIds ids = new OsThreadIds(context.jdk, memory);
            Watch.Tools tools = new Watch.Tools(
                    new SleepReader(files, memory, sockets, states),
                    new SleepStacks(context.jdk, context.mayCallNatively),
                    new WaitWriter(context.relay, context.options, cgroup, context.trigger));
            return new Sampling(ids, new Watches(states, files, ids, tools), tools);
        } catch (UnsupportedOperationException e) {
            memory.close();
            degrade.accept("No wait is sampled: " + e.getMessage() + ".");
            return null;
        }
    }

    boolean samplesWaits() {
        return sampling != null;
    }

    /** Returns how long to park before the next. */
    long pass(boolean chunkEnding) {
        long pausedNanos = readOwnTotals();
        long now = System.nanoTime();
        states.refill(now);
        cgroup.checkThrottling();
        if (sampling != null) {
            wakeups.write(sampling.ids, sampling.watches::noteWaker);
            sampling.watches.sample(pausedNanos);
            unbudgetedNanos += sampling.tools.stacks().budget.takeSpent();
        }
        unbudgetedNanos += sockets.budget.takeSpent();
        if (chunkEnding || now - secondIsDue >= 0) {
            eachSecond(chunkEnding);
        }
        long untilSecond = secondIsDue - System.nanoTime();
        boolean isIdle = states.setIdle(sampling == null || !sampling.watches.isAnyActive());
        long interval = isIdle || sampling == null ? SECOND_NANOS : sampling.watches.isAnySlow() ? SAMPLING_NANOS : SCANNING_NANOS;
        plannedNanos = Math.max(0, Math.min(untilSecond, Math.max(interval, cpu.nanosUntil(0))));
        return plannedNanos;
    }

    /** Charges the pass before, and returns how long this thread has been asleep against its plan. */
    private long readOwnTotals() {
        ownBefore.set(own);
        own.read(ownFile);
        cpu.spend(Math.max(0, own.cpuNanos - ownBefore.cpuNanos - unbudgetedNanos));
        unbudgetedNanos = 0;
        long overslept = own.sleepNanos() - ownBefore.sleepNanos() - plannedNanos;
        return overslept > SLACK_NANOS ? overslept : 0;
    }

    private void eachSecond(boolean chunkEnding) {
        long start = System.nanoTime();
        secondIsDue = start + SECOND_NANOS;
        if (sampling != null) {
            if (chunkEnding) {
                sampling.watches.flush();
            }
            sampling.watches.eachSecond();
            sampling.tools.writer().eachSecond();
        }
        wakeups.expire(start);
        cgroup.eachSecond();
        network.eachSecond();
        summaries.write(chunkEnding);
        sockets.budget.takeSpent();
        unbudgetedNanos += System.nanoTime() - start;
    }

    /** Writes what it holds, as BPF has taken over. */
    void suspend() {
        eachSecond(true);
        if (sampling != null) {
            sampling.watches.close();
        }
    }

    /** What happened meanwhile has been recorded by BPF. */
    void resume() {
        summaries.restart();
        cgroup.restart();
        network.restart();
        own.read(ownFile);
    }
}
