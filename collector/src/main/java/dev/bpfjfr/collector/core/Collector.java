package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.stacks.StackLayout;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.Set;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Starts the features and then drains them, all on the thread that calls {@link #run()}. */
public final class Collector implements Control {
    private static final long SECOND_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final List<Feature> features;
    private final Tracee tracee;
    private final Emitter emitter;
    private final Outputs outputs;
    private final Pacer pacer;
    private final Resources shared = new Resources();
    private final List<FeatureContext> started = new ArrayList<>();
    private final Set<String> names = new HashSet<>();
    private final Queue<Runnable> requests = new ConcurrentLinkedQueue<>();
    private final FeatureContext.Step drain = source -> {
        this.foundRecords |= source.drain(false);
        this.drainSoon |= source.wantsFrequentDrains();
    };
    private final FeatureContext.Step eachSecond = Source::eachSecond;
    private final Hotplug hotplug = new Hotplug(this::reopenOn);
    private final ResourceLimits limits = new ResourceLimits();
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
    private @Nullable OsThreads threads;
    private @Nullable Map<String, Long> taskLayout;
    private volatile @Nullable StackLayout stackLayout;
    private volatile boolean stopping;
    private boolean foundRecords;
    private boolean drainSoon;
    private long lastSecond = System.nanoTime();

    public Collector(List<Feature> features, Tracee tracee, Emitter emitter) throws BpfException {
        this.features = features;
        this.tracee = tracee;
        this.emitter = emitter;
        this.outputs = new Outputs(emitter, tracee.isSelf());
        this.pacer = shared.own(new Pacer());
    }

    /** Returns after {@link #stop()}, or at once if no feature starts, with everything detached. */
    public void run() {
        try {
            outputs.shared(AgentEvents.DATA_LOSS);
            for (Feature feature : features) {
                forEach(drain);
                start(feature);
            }
            boolean anyRunning = started.stream().anyMatch(FeatureContext::isRunning);
            emitter.ready();
            if (anyRunning) {
                poll();
            }
        } finally {
            try {
                emitter.stopped();
            } finally {
                started.forEach(FeatureContext::stop);
                shared.close();
            }
        }
    }

    /** Does nothing for a feature that has already started, or failed to. */
    void start(Feature feature) {
        if (names.add(feature.name())) {
            FeatureContext context = new FeatureContext(feature, this);
            started.add(context);
            context.start();
        }
    }

    private void poll() {
        PollerPriority priority = null;
        while (!stopping || !requests.isEmpty()) {
            try {
                // The application runs by now, and may have filled the heap.
                if (priority == null) {
                    forEach(Source::allStarted);
                    priority = new PollerPriority();
                }
                pass();
                priority.adjust();
                pacer.awaitNextPass(foundRecords, drainSoon ? 0 : lastSecond + SECOND_NANOS - System.nanoTime());
            } catch (OutOfMemoryError e) {
                // The rings hold the records meanwhile.
                backoff.pause();
            }
        }
        if (priority != null) {
            priority.restore();
        }
    }

    private void pass() {
        for (Runnable request = requests.peek(); request != null; request = requests.peek()) {
            request.run();
            requests.remove();
        }
        foundRecords = false;
        drainSoon = false;
        forEach(drain);
        hotplug.lookIfDue(drainSoon);
        if (System.nanoTime() - lastSecond > SECOND_NANOS) {
            lastSecond = System.nanoTime();
            forEach(eachSecond);
        }
        emitter.idle();
    }

    @Override
    public void snapshot(boolean newRecording) {
        submit(() -> forEach(source -> source.chunkBegan(newRecording)));
    }

    @Override
    public void enable(int type, boolean enabled, long threshold, boolean thresholdIsSet) {
        submit(() -> {
            outputs.enable(type, enabled, threshold, thresholdIsSet);
            forEach(Source::settingsChanged);
        });
    }

    @Override
    public void copyStacks(StackLayout layout) {
        // At once, for the features that have yet to start.
        stackLayout = layout;
        submit(() -> forEach(Source::settingsChanged));
    }

    @Override
    public void flush(long request, boolean chunkEnding) {
        submit(() -> {
            hotplug.look();
            forEach(source -> {
                source.drain(true);
                if (chunkEnding) {
                    source.eachSecond();
                    source.chunkEnding();
                }
            });
            emitter.flushed(request);
        });
    }

    /** Any thread may call this. Features that have yet to start are still started, and report. */
    public void stop() {
        stopping = true;
        pacer.wake();
    }

    /** How many requests wait. */
    public int backlog() {
        return requests.size();
    }

    private void submit(Runnable request) {
        if (!stopping) {
            requests.add(request);
            pacer.wake();
        }
    }

    private void forEach(FeatureContext.Step step) {
        for (int i = 0; i < started.size(); i++) {
            started.get(i).run(step);
        }
    }

    private boolean reopenOn(int cpu, long unwatchedSince) {
        boolean ready = true;
        for (FeatureContext context : started) {
            ready &= context.reopenOn(cpu, unwatchedSince);
        }
        return ready;
    }

    Tracee tracee() {
        return tracee;
    }

    ResourceLimits limits() {
        return limits;
    }

    OsThreads threads() {
        if (threads == null) {
            threads = new OsThreads(tracee, TaskRegistry.start(tracee, shared, this::report));
        }
        return threads;
    }

    @Nullable
    StackLayout stackLayout() {
        return stackLayout;
    }

    Map<String, Long> taskLayout() throws BpfException {
        if (taskLayout == null) {
            taskLayout = TaskLayout.read();
        }
        return taskLayout;
    }

    void report(FeatureStatus status) {
        emitter.feature(status);
    }

    Emitter emitter() {
        return emitter;
    }

    Outputs outputs() {
        return outputs;
    }

    Pacer pacer() {
        return pacer;
    }
}
