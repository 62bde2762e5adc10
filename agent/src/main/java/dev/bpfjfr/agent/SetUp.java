package dev.bpfjfr.agent;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.JfrEmitter;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.attach.AttachListener;
import dev.bpfjfr.agent.jvm.recording.ChunkFlusher;
import dev.bpfjfr.agent.jvm.recording.DiskGuard;
import dev.bpfjfr.agent.jvm.recording.FeatureStatuses;
import dev.bpfjfr.agent.jvm.recording.JvmExit;
import dev.bpfjfr.agent.jvm.recording.OwnRecording;
import dev.bpfjfr.agent.jvm.recording.RecordingDestination;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.Collector;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.LinkageErrors;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.io.IOException;
import java.lang.instrument.Instrumentation;
import java.text.ParseException;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Starts the recording, the JVM's side and the collector, on a thread of its own. */
final class SetUp implements Runnable {
    private static final long TIMEOUT_SECONDS = 10;

    private final Options options;
    private final boolean forAttach;
    private final Instrumentation instrumentation;
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile @Nullable FeatureStatuses outcome;
    private volatile @Nullable AttachListener listener;
    private volatile boolean exiting;

    SetUp(Options options, boolean forAttach, Instrumentation instrumentation) {
        this.forAttach = forAttach;
        this.options = options;
        this.instrumentation = instrumentation;
    }

    /** Waits until every feature has started or failed, and tells whether those that the options name all run. */
    boolean await() throws InterruptedException {
        finished.await();
        FeatureStatuses statuses = outcome;
        return statuses != null && !statuses.lacksRequested();
    }

    @Override
    public void run() {
        boolean collecting = false;
        try {
            ((AgentThreads) Thread.currentThread().getThreadGroup()).prepareForFullHeap();
            Prerequisites.checkPlatform();
            collecting = start();
        } catch (BpfException e) {
            Console.warn(String.valueOf(e.getMessage()));
        } catch (IOException | ParseException | RuntimeException e) {
            Console.warn(
                    exiting || JvmExit.hasBegun()
                            ? "Cannot record: the application ended before set-up did. Add wait=on for one so short."
                            : "Cannot start Flight Recorder: " + e
                                    + ". Check that its repository in java.io.tmpdir is writable.");
        } catch (OutOfMemoryError e) {
            Console.warn("Cannot start: " + e + ". Raise -Xmx, or for threads the cgroup's pids.max or 'ulimit -u'.");
        } finally {
            if (!collecting) {
                finished.countDown();
            }
        }
    }

    /** Returns whether a collector was started. */
    private boolean start() throws IOException, ParseException {
        JdkAccess jdk = new JdkAccess(instrumentation);
        LinkageErrors.ignoreOnAgentThreads(jdk);
        boolean askedOnCommandLine =
                jdk.jvmArguments().stream().anyMatch(option -> option.startsWith("-XX:StartFlightRecording"));
        FutureTask<@Nullable BpfException> nativeCalls = new FutureTask<>(() -> prepareNativeCalls(jdk));
        if (options.waitsForSetUp()) {
            // Flight Recorder takes longer to start than all the rest, and main is waiting.
            try {
                Threads.startDaemon(new Thread(nativeCalls, "bpfjfr-native"));
            } catch (BpfException e) {
                // This thread then does that work too.
            }
        }
        if (askedOnCommandLine && !options.waitsForSetUp()) {
            awaitFlightRecorder();
        }
        FeatureStatuses statuses = new FeatureStatuses();
        ChunkFlusher chunks = ChunkFlusher.install(statuses);
        DiskGuard guard = new DiskGuard(statuses, jdk.jvmArguments());
        if (OwnRecording.isWanted(options, askedOnCommandLine)) {
            statuses.report(OwnRecording.start(
                    options,
                    new RecordingDestination(
                            options.file(ProcessHandle.current().pid())),
                    guard));
        }
        if (!forAttach) {
            options.turnedOff().forEach(statuses::note);
        }
        List<Feature> features = Features.of(options);
        outcome = statuses;
        chunks.expectCollector();
        boolean collecting = false;
        try {
            BpfException noNativeCalls = awaitNativeCalls(nativeCalls);
            JvmRuntime jvm = new JvmRuntime(jdk, statuses, chunks, guard, noNativeCalls == null);
            SamplingFallback fallback = new SamplingFallback(options, jvm, features);
            if (noNativeCalls != null) {
                runWithoutCollector(fallback.startFor(noNativeCalls, features), jvm, noNativeCalls);
                return false;
            }
            guard.enableReserve();
            statuses.report(jvm.threadStatus());
            // A seccomp filter may kill for this call, so a JVM that wants no BPF must not make it.
            BpfException refusal = options.needsThreadStates() ? BuiltIn.refusal() : null;
            features = refusal == null ? features : fallback.startFor(refusal, features);
            collect(features, jvm, chunks, fallback);
            collecting = true;
        } catch (BpfException e) {
            reportAllOff(features, statuses, e);
        } finally {
            if (listener == null) {
                chunks.disconnect();
            }
        }
        return collecting;
    }

    private void runWithoutCollector(List<Feature> features, JvmRuntime jvm, BpfException cause) {
        if (jvm.isSampling()) {
            // The line that announced sampling has named the cause.
            noteAllOff(features, jvm.featureStatuses(), cause);
        } else {
            reportAllOff(features, jvm.featureStatuses(), cause);
        }
        jvm.startWithoutCollector(options, new Resources(), false);
    }

    /** Returns why native calls are not possible, or null. */
    private @Nullable BpfException prepareNativeCalls(JdkAccess jdk) {
        try {
            Prerequisites.enableNativeCalls(jdk);
        } catch (BpfException e) {
            return e;
        }
        try {
            if (options.needsThreadStates() && BuiltIn.refusal() == null) {
                BuiltIn.loadLibbpf();
            }
        } catch (BpfException e) {
            // Each feature that needs libbpf fails in the same way, and reports it.
        }
        return null;
    }

    private static @Nullable BpfException awaitNativeCalls(FutureTask<@Nullable BpfException> nativeCalls) {
        // This does nothing if another thread has begun.
        nativeCalls.run();
        try {
            return nativeCalls.get();
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e.getCause() != null ? e.getCause() : e);
        }
    }

    /** A collector that has nothing to run, or cannot start, releases its permit for {@code attach} at once. */
    private void collect(List<Feature> features, JvmRuntime jvm, ChunkFlusher chunks, SamplingFallback fallback)
            throws BpfException {
        Semaphore collectorPermit = new Semaphore(0);
        AttachListener opened = new AttachListener(jvm, chunks, collectorPermit);
        opened.open();
        listener = opened;
        boolean polling = false;
        try {
            JfrEmitter emitter = jvm.start(options, new Resources(), false, () -> {
                try {
                    fallback.startIfNeeded();
                } finally {
                    finished.countDown();
                }
            });
            Runnable poll = () -> {
                try {
                    poll(features, jvm, emitter, fallback);
                } finally {
                    collectorPermit.release();
                }
            };
            Threads.startDaemon(jvm.newThread(poll, "bpfjfr-poller"));
            polling = true;
        } finally {
            if (!polling) {
                // First, or it could disconnect the collector of an 'attach' that was waiting for the permit.
                chunks.disconnect();
                collectorPermit.release();
            }
        }
    }

    private static void poll(List<Feature> features, JvmRuntime jvm, JfrEmitter emitter, SamplingFallback fallback) {
        Collector collector = null;
        try {
            collector = new Collector(features, Tracee.self(), emitter);
        } catch (BpfException e) {
            reportAllOff(features, jvm.featureStatuses(), e);
        } finally {
            if (collector == null) {
                fallback.forgo();
                emitter.stopped();
            }
        }
        if (collector != null) {
            emitter.connect(collector);
            collector.run();
        }
    }

    private static void reportAllOff(List<Feature> features, FeatureStatuses statuses, BpfException cause) {
        Console.warn(String.valueOf(cause.getMessage()));
        noteAllOff(features, statuses, cause);
    }

    private static void noteAllOff(List<Feature> features, FeatureStatuses statuses, BpfException cause) {
        for (Feature feature : features) {
            statuses.note(new FeatureStatus(feature.name(), feature.requested(), false, cause.getMessage()));
        }
    }

    /** For an {@code attach} that finds no listener, because the JVM had no thread or descriptor for one earlier. */
    void listenAgain() {
        AttachListener closed = listener;
        if (closed != null) {
            closed.open();
        }
    }

    /** The JVM starts its recording right after the agents. JFR is not known to be safe to initialise from two threads at once. */
    private static void awaitFlightRecorder() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(TIMEOUT_SECONDS);
        while (!FlightRecorder.isInitialized() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Keeps the JVM from halting halfway through set-up, which could leave temporary files behind. */
    void awaitAtExit() {
        exiting = true;
        try {
            finished.await(TIMEOUT_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
