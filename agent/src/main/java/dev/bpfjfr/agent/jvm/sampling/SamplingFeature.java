package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.agent.jvm.recording.FeatureStatuses;
import dev.bpfjfr.agent.jvm.recording.FlushRequests;
import dev.bpfjfr.agent.jvm.recording.Trigger;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.proc.Cgroup;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.threads.ThreadStates;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** Runs the sampler on a thread of its own, for as long as the JVM does, and rests while a collector has taken over. */
public final class SamplingFeature {
    private final ThreadStateSources sources;
    private final FeatureStatuses features;
    private final Sampler.Context context;
    private final Thread thread;
    private final SampledStates states;
    private final Wakeups wakeups;
    private final FlushRequests flushes = new FlushRequests();
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
    private final CountDownLatch started = new CountDownLatch(1);
    private volatile boolean isRunning;
    private @Nullable String limitation;
    private long threadStart;

    public SamplingFeature(
            JdkAccess jdk,
            Options options,
            EventRelay relay,
            ThreadStateSources sources,
            FeatureStatuses features,
            Trigger trigger) {
        this.sources = sources;
        this.features = features;
        context = new Sampler.Context(jdk, sources.mayCallNatively(), options, relay, trigger);
        thread = relay.newThread(this::run, "bpfjfr-sampler");
        states = new SampledStates(() -> LockSupport.unpark(thread));
        wakeups = new Wakeups(sources, states, relay);
    }

    /** Why nothing can be sampled here, or null. */
    public static @Nullable String obstacle() {
        String totals = KernelFiles.text("/proc/thread-self/schedstat");
        if (totals == null || totals.startsWith("0 0 0")) {
            return "Cannot sample /proc: it has no schedstat. Use a kernel with CONFIG_SCHED_INFO.";
        }
        return PidNamespace.ownsProc()
                ? null
                : "Cannot sample /proc: it is that of another PID namespace. Mount this one's.";
    }

    /** Returns whether it runs. */
    public boolean start() throws BpfException, InterruptedException {
        threadStart = System.nanoTime();
        Threads.startDaemon(thread);
        started.await();
        return isRunning;
    }

    /** What it lacks, as a sentence, or null. */
    public @Nullable String limitation() {
        return limitation;
    }

    public Wakeups wakeups() {
        return wakeups;
    }

    /** Waits until all that has been sampled is written. */
    public void flush() {
        if (isRunning) {
            flushes.request(thread);
        }
    }

    private void run() {
        try {
            Sampler sampler = new Sampler(context, states, wakeups, threadStart, lack -> limitation = lack);
            sampler.pass(false);
            sources.standBy(sampler.samplesWaits() ? states : ThreadStates.NONE, () -> LockSupport.unpark(thread));
            noteRunning();
            noteUnreadableCounters();
            isRunning = true;
            started.countDown();
            sample(sampler);
        } catch (ReflectiveOperationException
                | InterruptedException
                | RuntimeException
                | LinkageError
                | OutOfMemoryError e) {
            features.report(FeatureStatus.crashed(FeatureNames.SAMPLING, false, e));
        } finally {
            isRunning = false;
            sources.standBy(ThreadStates.NONE, () -> {});
            started.countDown();
        }
    }

    private void noteRunning() {
        features.note(new FeatureStatus(FeatureNames.SAMPLING, false, true, limitation));
    }

    /** A counter that never changes has no events, so a reader must be told if that proves nothing. */
    private void noteUnreadableCounters() {
        Cgroup ofCpu = Cgroup.own("cpu");
        if (ofCpu == null || KernelFiles.text(ofCpu.directory() + "/cpu.stat") == null) {
            features.note(FeatureStatus.optional(
                    FeatureNames.CGROUP_COUNTERS, "Cannot read the cgroup's cpu.stat. Mount /sys/fs/cgroup."));
        }
        if (KernelFiles.text("/proc/self/net/netstat") == null) {
            features.note(FeatureStatus.optional(FeatureNames.NETWORK_COUNTERS, "Cannot read /proc/self/net/netstat."));
        }
    }

    private void sample(Sampler sampler) {
        for (boolean rests = false; ; ) {
            CountDownLatch flush = flushes.poll();
            long nanos = Long.MAX_VALUE;
            try {
                if (rests != sources.isTakenOver()) {
                    rests = !rests;
                    switchOver(sampler, rests);
                }
                nanos = rests ? Long.MAX_VALUE : sampler.pass(flush != null);
            } catch (OutOfMemoryError e) {
                backoff.pause();
                nanos = 0;
            } finally {
                if (flush != null) {
                    flush.countDown();
                }
            }
            flushes.park(nanos);
        }
    }

    private void switchOver(Sampler sampler, boolean rests) {
        if (rests) {
            sampler.suspend();
            features.note(FeatureStatus.optional(FeatureNames.SAMPLING, FeatureNames.TAKEN_OVER));
        } else {
            sampler.resume();
            noteRunning();
        }
    }
}
