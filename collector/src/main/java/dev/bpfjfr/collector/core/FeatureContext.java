package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** What the collector offers one feature. Only {@link #wake()} may be called from another thread than the poller's. */
public final class FeatureContext {
    private final Feature feature;
    private final Collector collector;
    private final Resources resources = new Resources();
    private final Set<String> limitations = new LinkedHashSet<>();
    private @Nullable Source source;
    private boolean ranOutOfMemory;
    private boolean cpuWasReady;

    FeatureContext(Feature feature, Collector collector) {
        this.feature = feature;
        this.collector = collector;
    }

    /** Released when the feature fails or the collector ends. */
    public Resources resources() {
        return resources;
    }

    /** Declares an event type that other features may emit too. */
    public Output output(Layout layout) {
        return collector.outputs().shared(layout);
    }

    /** Declares an event type that is named after the user's input, and so may collide. */
    public Output exclusiveOutput(Layout layout) throws BpfException {
        return collector.outputs().exclusive(layout);
    }

    /** Drains the feature when the ring behind {@code fd} has records. For a ring whose records are rare. */
    public void watch(int fd) throws BpfException {
        collector.pacer().watch(fd);
    }

    /** Likewise, for a ring that can fill at any speed. The poller's pauses become short enough for its capacity. */
    public void watchBusy(int fd, int capacity) throws BpfException {
        watch(fd);
        collector.pacer().keepUpWith(capacity);
    }

    public void wake() {
        collector.pacer().wake();
    }

    /** Drains the feature now, for another that depends on what it has seen. */
    public void catchUp() {
        run(running -> running.drain(true));
    }

    /** Reports the status of a part of the feature that has a name of its own. */
    public void report(FeatureStatus status) {
        collector.report(status);
    }

    /** Starts a feature that this one draws on, unless it has been started. */
    public void require(Feature other) {
        collector.start(other);
    }

    /** Counts probes against the agent's limit, for as long as the feature runs. */
    public void claimProbes(int count) throws BpfException {
        resources.own(collector.limits().claimProbes(feature.name(), count));
    }

    /** See {@link Emitter#waitTable}. */
    public void shareWaitTable(int fd, WaitLayout layout) {
        collector.emitter().waitTable(fd, layout);
    }

    /** Lets the JVM read the slots, for as long as the feature runs. */
    public void shareThreadSlots(int fd, SlotLayout layout) {
        collector.emitter().threadSlots(fd, layout);
        // Once the programs are gone, the slots would show stalls that never end.
        resources.own(collector.emitter()::threadSlotsWithdrawn);
    }

    /** See {@link Emitter#alert}. */
    public void alert(int watchNanos, boolean carriersOnly) {
        collector.emitter().alert(watchNanos, carriersOnly);
    }

    /** See {@link Emitter#stack}. */
    public void sendStack(StackCopy copy) {
        collector.emitter().stack(copy);
    }

    /** Null while the JVM has not said that it can unwind stacks. {@link Source#settingsChanged} follows when it does. */
    public @Nullable StackLayout stackLayout() {
        return collector.stackLayout();
    }

    /** The values for {@code struct bpfjfr_task_layout}, by name. */
    public Map<String, Long> taskLayout() throws BpfException {
        return collector.taskLayout();
    }

    public Tracee tracee() {
        return collector.tracee();
    }

    /** The JVM's pid as BPF programs see it. */
    public int jvmHostPid() throws BpfException {
        return PidNamespace.isInitial() ? tracee().pid() : threads().jvmHostPid();
    }

    public OsThreads threads() {
        return collector.threads();
    }

    /** @param count null if records may have been lost but nothing counts them */
    public void lost(String what, @Nullable Long count) {
        if (count == null || count > 0) {
            Output losses = output(AgentEvents.DATA_LOSS);
            losses.emitNow(losses.newRecord().set(AgentEvents.LOSS_SOURCE, what).set(AgentEvents.LOSS_COUNT, count));
        }
    }

    /** Tells the user, once, what the running feature lacks. */
    public void degrade(String message) {
        if (limitations.add(message) && source != null) {
            reportActive();
        }
    }

    interface Step {
        void run(Source source) throws BpfException;
    }

    void start() {
        guarded(Source.NONE, none -> {
            Source started = feature.starter().start(this);
            ResourceLimits.requireSpareDescriptors(feature.name());
            source = started;
            reportActive();
        });
    }

    /** See {@link Hotplug.Listener}. */
    boolean reopenOn(int cpu, long unwatchedSince) {
        cpuWasReady = true;
        run(running -> {
            try {
                if (!resources.reopenOn(cpu)) {
                    return;
                }
            } catch (BpfException e) {
                cpuWasReady = !e.is(Errno.ENODEV);
                if (cpuWasReady) {
                    degrade(String.valueOf(e.whileTrying("follow " + feature.name() + " to CPU " + cpu)
                            .getMessage()));
                }
            }
            Output losses = output(AgentEvents.DATA_LOSS);
            losses.emit(
                    unwatchedSince,
                    KernelClock.now() - unwatchedSince,
                    losses.newRecord().set(AgentEvents.LOSS_SOURCE, feature.name() + " on CPU " + cpu));
        });
        return cpuWasReady;
    }

    /** Does nothing once the feature has failed. */
    void run(Step step) {
        if (source != null) {
            guarded(source, step);
        }
    }

    private void guarded(Source running, Step step) {
        try {
            if (ranOutOfMemory) {
                lost(feature.name(), null);
                ranOutOfMemory = false;
            }
            step.run(running);
        } catch (BpfException e) {
            stop();
            collector.report(FeatureStatus.failed(feature.name(), feature.requested(), e.getMessage(), e.problem()));
        } catch (OutOfMemoryError e) {
            if (source == null) {
                stop();
                collector.report(new FeatureStatus(
                        feature.name(),
                        feature.requested(),
                        false,
                        "Cannot start " + feature.name() + ": " + e + ". Raise -Xmx."));
                return;
            }
            // The feature goes on once the heap has room. The record that it was handling is reported as lost.
            ranOutOfMemory = true;
            throw e;
        } catch (RuntimeException | Error e) {
            stop();
            collector.report(FeatureStatus.crashed(feature.name(), feature.requested(), e));
        }
    }

    private void reportActive() {
        String reason = limitations.isEmpty() ? null : String.join(" ", limitations);
        collector.report(new FeatureStatus(feature.name(), feature.requested(), true, reason));
    }

    boolean isRunning() {
        return source != null;
    }

    void stop() {
        source = null;
        resources.close();
    }
}
