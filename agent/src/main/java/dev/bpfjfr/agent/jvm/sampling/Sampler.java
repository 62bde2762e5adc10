package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.agent.jvm.recording.Trigger;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.protocol.TokenBucket;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The passes of the sampling thread, and their pace. Only that thread may use it. */
final class Sampler {
    private static final long SECOND_NANOS = 1_000_000_000;

    private static final long GLANCE_NANOS = 1_000_000;
    private static final long FASTEST_SCAN_NANOS = 10_000_000;
    private static final long SLOWEST_SCAN_NANOS = 40_000_000;

    /** For all that the thread does, but for a chunk's end. */
    private static final long CPU_NANOS_PER_SECOND = 13_000_000;

    private static final long BURST_CPU_NANOS = 300_000_000;

    private final TokenBucket cpu = new TokenBucket(CPU_NANOS_PER_SECOND, BURST_CPU_NANOS, System::nanoTime);
    private final SamplerClock clock;
    private final Sockets sockets;
    private final SampledStates states;
    private final Wakeups wakeups;
    private final SummaryWriter summaries;
    private final @Nullable Sampling sampling;
    private final CgroupWriter cgroup;
    private final NetworkWriter network;
    private long secondIsDue = System.nanoTime();
    private long passIsDue = secondIsDue;
    private long unbudgetedNanos;

    /** The part that needs the process's own memory. */
    private record Sampling(OsThreadIds ids, Watches watches, WaitWriter writer) {}

    /** What a sampler is made from. */
    record Context(JdkAccess jdk, boolean mayCallNatively, Options options, EventRelay relay, Trigger trigger) {}

    Sampler(Context context, SampledStates states, Wakeups wakeups, long threadStart, Consumer<String> degrade)
            throws ReflectiveOperationException, InterruptedException {
        this.states = states;
        this.wakeups = wakeups;
        ProcFile.Opener files = new ProcFile.Opener(context.jdk);
        clock = new SamplerClock(files);
        sockets = new Sockets(context.jdk, clock);
        cgroup = new CgroupWriter(context.relay);
        network = new NetworkWriter(context.relay, sockets);
        sampling = startSampling(context, files, degrade);
        summaries = new SummaryWriter(context.relay, files, sampling == null ? null : sampling.ids, threadStart);
        clock.restart();
    }

    private @Nullable Sampling startSampling(Context context, ProcFile.Opener files, Consumer<String> degrade)
            throws ReflectiveOperationException, InterruptedException {
        ProcFile memory = files.open("/proc/self/mem");
        if (memory == null) {
            degrade.accept(
                    "No wait is sampled: /proc/self/mem is closed, as in a JVM that has file capabilities or has changed its user.");
            return null;
        }
        try {
            OsThreadIds ids = new OsThreadIds(context.jdk, memory);
            Watch.Tools tools = new Watch.Tools(
                    new SleepReader(files, memory, sockets, states),
                    new SleepStacks(context.jdk, context.mayCallNatively, clock),
                    clock,
                    new WaitWriter(context.relay, context.options, cgroup, context.trigger));
            return new Sampling(ids, new Watches(states, files, ids, tools), tools.writer());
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
        long untilPass = passIsDue - System.nanoTime();
        if (sampling != null && sampling.watches.wantsGlances() && !chunkEnding && untilPass > 0) {
            sampling.watches.glance();
        } else {
            untilPass = fullPass(chunkEnding);
            passIsDue = System.nanoTime() + untilPass;
        }
        boolean glances = sampling != null && sampling.watches.wantsGlances() && -cpu.balance() < SLOWEST_SCAN_NANOS;
        long nanos = glances ? Math.min(GLANCE_NANOS, untilPass) : untilPass;
        clock.plan(nanos);
        return nanos;
    }

    private long fullPass(boolean chunkEnding) {
        cpu.spend(Math.max(0, clock.startPass() - unbudgetedNanos));
        unbudgetedNanos = 0;
        long now = System.nanoTime();
        states.refill(now);
        states.setHasTime(cpu.balance() > BURST_CPU_NANOS / 2);
        cgroup.checkThrottling();
        if (sampling != null) {
            wakeups.write(sampling.ids, sampling.watches::noteWaker);
            sampling.watches.sample();
        }
        if (chunkEnding || now - secondIsDue >= 0) {
            eachSecond(chunkEnding);
        }
        long untilSecond = secondIsDue - System.nanoTime();
        boolean isIdle = states.setIdle(sampling == null || !sampling.watches.isAnyActive());
        long interval =
                isIdle || sampling == null ? SECOND_NANOS : Math.min(sampling.watches.intervalNanos(), scanningNanos());
        // A debt slows the passes in proportion. Waiting until it is paid would leave gaps after each second's work.
        return Math.max(0, Math.min(untilSecond, Math.max(interval, -cpu.balance())));
    }

    /** Looking for slow threads never stops on a busy server, so it leaves most of the burst for sampling them. */
    private long scanningNanos() {
        return Math.min(SLOWEST_SCAN_NANOS, Math.max(FASTEST_SCAN_NANOS, cpu.nanosUntil(BURST_CPU_NANOS * 9 / 10)));
    }

    private void eachSecond(boolean chunkEnding) {
        long start = System.nanoTime();
        secondIsDue = start + SECOND_NANOS;
        if (sampling != null) {
            if (chunkEnding) {
                sampling.watches.flush();
            }
            sampling.watches.eachSecond();
            sampling.writer.eachSecond();
        }
        wakeups.expire(start);
        cgroup.eachSecond();
        network.eachSecond();
        summaries.write(chunkEnding);
        unbudgetedNanos = chunkEnding ? System.nanoTime() - start : 0;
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
        clock.restart();
    }
}
