package dev.bpfjfr.agent.jvm;

import dev.bpfjfr.agent.jvm.hooks.Bridge;
import dev.bpfjfr.agent.jvm.methods.MethodFeature;
import dev.bpfjfr.agent.jvm.recording.ChunkFlusher;
import dev.bpfjfr.agent.jvm.recording.DiskGuard;
import dev.bpfjfr.agent.jvm.recording.FeatureStatuses;
import dev.bpfjfr.agent.jvm.recording.Trigger;
import dev.bpfjfr.agent.jvm.sampling.SamplingFeature;
import dev.bpfjfr.agent.jvm.stacks.UnwoundStacks;
import dev.bpfjfr.agent.jvm.threads.SlotMapping;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.Attribution;
import dev.bpfjfr.jfr.hotspot.CopiedStacks;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.JfrFrequency;
import dev.bpfjfr.jfr.hotspot.ThreadStacks;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** What the JVM's side sets up once, and keeps from one collector to the next. */
public final class JvmRuntime {
    static final String JAVA_STACKS = "java-stacks";
    private static final String COPIED_STACKS = "copied-stacks";

    final FeatureStatuses features;
    final ChunkFlusher chunks;
    final EventRelay relay;
    final Trigger trigger;
    final SlotMapping slots = new SlotMapping();
    final ThreadStateSources threadStates;
    volatile @Nullable SamplingFeature sampling;

    private final JdkAccess jdk;
    private final DiskGuard diskGuard;
    private final Attribution attribution;
    private @Nullable ThreadStacks stacks;
    private @Nullable MethodFeature methods;
    private volatile @Nullable HookFeature hooks;

    public JvmRuntime(
            JdkAccess jdk,
            FeatureStatuses features,
            ChunkFlusher chunks,
            DiskGuard diskGuard,
            boolean mayCallNatively) {
        threadStates = new ThreadStateSources(mayCallNatively);
        this.jdk = jdk;
        this.diskGuard = diskGuard;
        attribution = new Attribution(jdk, mayCallNatively);
        this.features = features;
        this.chunks = chunks;
        trigger = new Trigger(features);
        relay = new EventRelay(attribution, JfrFrequency.declared(jdk));
    }

    public FeatureStatuses featureStatuses() {
        return features;
    }

    public DiskGuard diskGuard() {
        return diskGuard;
    }

    public FeatureStatus threadStatus() {
        return statusOf(attribution);
    }

    public static FeatureStatus statusOf(Attribution attribution) {
        List<String> problems = attribution.problems();
        if (problems.isEmpty() && attribution.isWritingAotCache()) {
            String reason = "The JVM is writing an AOT cache, so a thread's last events may name no thread.";
            return new FeatureStatus("event-thread", false, true, reason, true, null);
        }
        String reason = problems.isEmpty()
                ? null
                : "Cannot put every event on its Java thread: " + String.join("; ", problems)
                        + ". Use HotSpot 17 to 25 with glibc.";
        return new FeatureStatus("event-thread", false, problems.isEmpty(), reason);
    }

    /** A thread that may call an emitter. */
    public Thread newThread(Runnable task, String name) {
        return relay.newThread(task, name);
    }

    /**
     * Starts what the options ask of the JVM's side, until {@code owner} is closed.
     *
     * @param isAttach whether the application is already running
     * @param whenReady runs when the collector has started its features, or has ended
     */
    public JfrEmitter start(Options options, Resources owner, boolean isAttach, Runnable whenReady) {
        startWithoutCollector(options, owner, isAttach);
        ThreadStacks asked = options.wantsStacks() ? threadStacks() : null;
        UnwoundStacks copies = asked == null ? null : copiedStacks(asked, options, owner);
        return new JfrEmitter(this, options.stalls() == null ? null : asked, copies, options.throttle(), whenReady);
    }

    /** Likewise, for the parts that need no privilege and no native call. */
    public void startWithoutCollector(Options options, Resources owner, boolean isAttach) {
        trigger.start(options, isAttach, owner);
        // Under attach, those of the JVM's own agent go on, and gain the kernel's figures.
        if (hooks == null && (options.requests() != null || !options.methods().isEmpty())) {
            startHooks(options, !isAttach && options.waitsForSetUp(), owner);
        } else if (hooks != null && options.names("requests")) {
            features.report(
                    new FeatureStatus(
                            "requests=",
                            true,
                            false,
                            "Cannot apply requests=: the JVM's own agent has set up its hooks already. Drop it, or give it to that agent."));
        }
        if (!options.methods().isEmpty()) {
            startMethods(options, owner);
        }
    }

    /** Whether a collector supplies the states of threads. */
    public boolean hasKernelStates() {
        return threadStates.isTakenOver();
    }

    public boolean isSampling() {
        return sampling != null;
    }

    /** Starts sampling /proc, for the rest of the JVM's life. Null if that fails. */
    public @Nullable SamplingFeature startSampling(Options options) {
        String failure = SamplingFeature.obstacle();
        try {
            SamplingFeature feature =
                    failure != null ? null : new SamplingFeature(jdk, options, relay, threadStates, features, trigger);
            if (feature != null && feature.start()) {
                chunks.alsoFlush(feature::flush);
                sampling = feature;
                HookFeature running = hooks;
                if (running != null) {
                    running.samplingStarted();
                }
            }
        } catch (BpfException e) {
            failure = e.getMessage();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        if (failure != null) {
            features.note(FeatureStatus.optional(FeatureNames.SAMPLING, failure));
        }
        return sampling;
    }

    private void startHooks(Options options, boolean waits, Resources owner) {
        if (jdk.isWritingAotCache()) {
            features.report(FeatureStatus.optional(
                    FeatureNames.REQUESTS, "The JVM is writing an AOT cache, which needs its classes as they are."));
            return;
        }
        try (Resources started = new Resources()) {
            Bridge.define(jdk, "BpfjfrAction", "BpfjfrHooks");
            HookFeature feature = new HookFeature(this, jdk, options, waits);
            started.own(() -> hooks = null);
            started.own(chunks.alsoFlush(feature::flush));
            hooks = started.own(feature);
            feature.start();
            owner.own(started.transfer());
        } catch (BpfException e) {
            features.report(new FeatureStatus(FeatureNames.REQUESTS, options.names("requests"), false, e.getMessage()));
        } catch (RuntimeException | LinkageError e) {
            features.report(FeatureStatus.crashed(FeatureNames.REQUESTS, options.names("requests"), e));
        }
    }

    private @Nullable TimedThreads virtualThreads() {
        HookFeature running = hooks;
        return running == null ? null : running.virtualThreads();
    }

    private void startMethods(Options options, Resources owner) {
        try {
            if (methods == null) {
                Bridge.define(jdk, "BpfjfrCallEvent", "BpfjfrCalls");
                methods = new MethodFeature(jdk, relay, threadStates, this::virtualThreads, features::report);
            }
            methods.start(options, owner);
        } catch (BpfException e) {
            features.report(new FeatureStatus("method", true, false, e.getMessage()));
        } catch (RuntimeException | LinkageError e) {
            features.report(FeatureStatus.crashed("method", true, e));
        }
    }

    private @Nullable UnwoundStacks copiedStacks(ThreadStacks reference, Options options, Resources owner) {
        try {
            CopiedStacks copies = attribution.copiedStacks(jdk, reference, KernelClock::now);
            owner.own(copies::close);
            features.report(new FeatureStatus(COPIED_STACKS, options.requestsStacks(), true, null));
            return new UnwoundStacks(copies);
        } catch (Refusal | RuntimeException | LinkageError e) {
            String reason = "Cannot unwind stacks that the kernel copies: " + e.getMessage()
                    + ". Only stalls have Java stacks, and fewer of them. Use HotSpot 17, 21 or 25 without -XX:-UsePerfData.";
            features.report(
                    options.requestsStacks()
                            ? new FeatureStatus(COPIED_STACKS, true, false, reason)
                            : FeatureStatus.optional(COPIED_STACKS, reason));
            return null;
        }
    }

    private @Nullable ThreadStacks threadStacks() {
        try {
            stacks = stacks != null ? stacks : attribution.stacks(jdk);
            features.report(new FeatureStatus(JAVA_STACKS, false, true, null));
            return stacks;
        } catch (RuntimeException | LinkageError e) {
            String reason = "Cannot take Java stacks: " + e.getMessage() + ". Use HotSpot 17 to 25 with glibc.";
            // A failure to identify threads is the cause of this one too, and has been printed. A dead JVM has no
            // JVMTI.
            boolean quiet = !attribution.problems().isEmpty() || jdk.isDead();
            features.report(new FeatureStatus(JAVA_STACKS, false, false, reason, quiet, null));
            return null;
        }
    }
}
