package dev.bpfjfr.agent.jvm;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.hooks.Hooks;
import dev.bpfjfr.agent.jvm.hooks.Instrumenter;
import dev.bpfjfr.agent.jvm.libraries.Library;
import dev.bpfjfr.agent.jvm.recording.FlushRequests;
import dev.bpfjfr.agent.jvm.requests.RequestWriter;
import dev.bpfjfr.agent.jvm.requests.Requests;
import dev.bpfjfr.agent.jvm.requests.Tasks;
import dev.bpfjfr.agent.jvm.sampling.SamplingFeature;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.virtual.MonitorReleasers;
import dev.bpfjfr.agent.jvm.virtual.VirtualListWriter;
import dev.bpfjfr.agent.jvm.virtual.VirtualThreadHooks;
import dev.bpfjfr.agent.jvm.virtual.VirtualThreadList;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Hooks servers and virtual threads once they are in use, and writes their events, on a thread of its own. It needs no
 * privilege. {@link Bridge} must have defined {@link BpfjfrHooks}.
 */
final class HookFeature implements Resource {
    private static final long PERIOD_NANOS = TimeUnit.SECONDS.toNanos(1);
    private static final int PERIODS_PER_FULL_SWEEP = 30;

    /** What the agent's thread does each period. */
    private interface Writer {
        void write(boolean chunkEnding);
    }

    private final JvmRuntime jvm;
    private final JdkAccess jdk;
    private final Options options;
    private final Thread thread;
    private final Instrumenter instrumenter;
    private final List<Writer> writers = new CopyOnWriteArrayList<>();
    private final FlushRequests flushes = new FlushRequests();
    private final Set<String> leftAlone = new HashSet<>();
    private boolean hasServer;
    private boolean hasWakeups;
    private boolean hasFailed;
    private @Nullable TimedThreads threads;
    private volatile @Nullable TimedThreads ofVirtualThreads;
    private @Nullable Requests requests;
    private @Nullable Tasks tasks;
    private volatile boolean closed;
    private int periods;

    HookFeature(JvmRuntime jvm, JdkAccess jdk, Options options, boolean waits) {
        this.jvm = jvm;
        this.jdk = jdk;
        this.options = options;
        thread = jvm.newThread(this::run, "bpfjfr-requests");
        instrumenter = new Instrumenter(jdk, () -> LockSupport.unpark(thread), waits);
    }

    void start() throws BpfException {
        if (options.requests() != null) {
            Library.servers()
                    .forEach(server -> instrumenter.watch(server.firstUse(), loader -> hookServer(server, loader)));
        }
        if (Runtime.version().feature() >= 21) {
            instrumenter.watch(VirtualThreadHooks.FIRST_USE, loader -> hookVirtualThreads());
        }
        hookWakeupsIfDue();
        instrumenter.update();
        Threads.startDaemon(thread);
    }

    /** Null unless virtual threads are hooked. */
    @Nullable
    TimedThreads virtualThreads() {
        return ofVirtualThreads;
    }

    private TimedThreads threads() {
        if (threads == null) {
            TimedThreads made = new TimedThreads(jvm.threadStates, jvm.relay::jfrId);
            writers.add(chunkEnding -> made.sweep(++periods % PERIODS_PER_FULL_SWEEP == 0));
            threads = made;
        }
        return threads;
    }

    private void hookServer(Library server, @Nullable ClassLoader loader) {
        if (requests == null) {
            RequestWriter writer = new RequestWriter(
                    jvm.relay,
                    requireNonNull(options.requests()),
                    options.requestThrottle(),
                    jvm.chunks::isNamed,
                    jvm.trigger);
            Requests madeRequests = new Requests(threads(), writer);
            Tasks madeTasks = new Tasks(threads());
            writers.add(chunkEnding -> {
                writer.write(chunkEnding);
                madeTasks.sweep();
                madeRequests.sweep();
            });
            requests = madeRequests;
            tasks = madeTasks;
        }
        if (hook(server, loader) && !hasServer) {
            hasServer = true;
            jvm.features.report(new FeatureStatus(FeatureNames.REQUESTS, false, true, null));
            Library.helpers().forEach(helper -> instrumenter.watch(helper.firstUse(), own -> hook(helper, own)));
            hookWakeupsIfDue();
        }
    }

    private boolean hook(Library library, @Nullable ClassLoader loader) {
        Hooks hooks = new Hooks(jdk, loader);
        library.definition().addTo(hooks, requireNonNull(requests), requireNonNull(tasks));
        return install(hooks, FeatureNames.REQUESTS, library.name());
    }

    /** BPF sees wakers in the kernel, so only sampling needs this. */
    private void hookWakeupsIfDue() {
        SamplingFeature sampling = jvm.sampling;
        if (sampling != null && !hasWakeups && (hasServer || !options.methods().isEmpty())) {
            hasWakeups = true;
            Hooks hooks = new Hooks(jdk, null);
            sampling.wakeups().hook(hooks, threads());
            install(hooks, FeatureNames.REQUESTS, "parked threads");
        }
    }

    private void hookVirtualThreads() {
        Hooks hooks = new Hooks(jdk, null);
        VirtualThreadList list = new VirtualThreadList();
        MonitorReleasers releasers = new MonitorReleasers();
        // Taking a stack allocates, which a request under the threshold must not.
        long stackInterval = Math.max(
                RequestEvents.DEFAULT_THRESHOLD.toNanos(),
                options.requests() == null ? 0 : options.requests().toNanos());
        try {
            new VirtualThreadHooks(hooks, threads(), list, releasers, stackInterval);
        } catch (ReflectiveOperationException | IllegalStateException e) {
            leaveAlone(FeatureNames.VIRTUAL_THREADS, "virtual threads", String.valueOf(e.getMessage()));
            return;
        }
        if (install(hooks, FeatureNames.VIRTUAL_THREADS, "virtual threads")) {
            writers.add(new VirtualListWriter(list, threads(), jvm.relay, options.throttle())::write);
            writers.add(chunkEnding -> {
                if (jvm.isSampling() && !chunkEnding) {
                    releasers.prepare(jdk);
                }
            });
            ofVirtualThreads = threads;
            jvm.features.report(new FeatureStatus(FeatureNames.VIRTUAL_THREADS, false, true, null));
        }
    }

    private boolean install(Hooks hooks, String feature, String library) {
        String missing = hooks.findMissing();
        if (missing == null) {
            instrumenter.install(hooks);
        } else {
            leaveAlone(feature, library, missing);
        }
        return missing == null;
    }

    private void leaveAlone(String feature, String library, String missing) {
        if (leftAlone.add(library)) {
            jvm.features.report(new FeatureStatus(
                    feature,
                    false,
                    hasServer && feature.equals(FeatureNames.REQUESTS),
                    "Cannot follow " + library + ": this version lacks " + missing
                            + ", so it runs unchanged. Upgrade bpfjfr, or time a handler with method=."));
        }
    }

    private void run() {
        long due = System.nanoTime() + PERIOD_NANOS;
        while (!closed) {
            CountDownLatch flush = flushes.poll();
            boolean isDue = System.nanoTime() - due >= 0;
            due = isDue ? System.nanoTime() + PERIOD_NANOS : due;
            boolean hasWork = true;
            try {
                hookWakeupsIfDue();
                hasWork = instrumenter.update() || !writers.isEmpty();
                if (isDue || flush != null) {
                    writers.forEach(writer -> writer.write(flush != null));
                    reportFailure(instrumenter.takeFailure());
                }
            } catch (RuntimeException | LinkageError | OutOfMemoryError e) {
                reportFailure(e);
            } finally {
                if (flush != null) {
                    flush.countDown();
                }
            }
            flushes.park(hasWork ? due - System.nanoTime() : Long.MAX_VALUE);
        }
    }

    /** A full heap or stack is the application's trouble, and passes. */
    private void reportFailure(@Nullable Throwable failure) {
        if (failure != null
                && !hasFailed
                && !(failure instanceof OutOfMemoryError || failure instanceof StackOverflowError)) {
            hasFailed = true;
            jvm.features.report(FeatureStatus.crashed("a hook", false, failure));
        }
    }

    /** Waits until all that has completed is written. */
    void flush() {
        if (!writers.isEmpty() && !closed) {
            flushes.request(thread);
        }
    }

    /** Sampling has started, after this feature did. */
    void samplingStarted() {
        LockSupport.unpark(thread);
    }

    @Override
    public void close() {
        flush();
        closed = true;
        ofVirtualThreads = null;
        LockSupport.unpark(thread);
        try {
            thread.join();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        instrumenter.close();
    }
}
