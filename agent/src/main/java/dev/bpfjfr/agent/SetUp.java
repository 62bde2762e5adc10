package dev.bpfjfr.agent;

import dev.bpfjfr.agent.collector.Collector;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.emitter.Chunks;
import dev.bpfjfr.agent.emitter.Console;
import dev.bpfjfr.agent.emitter.DiskGuard;
import dev.bpfjfr.agent.emitter.FeatureBoard;
import dev.bpfjfr.agent.emitter.JfrEmitter;
import dev.bpfjfr.agent.emitter.JvmHalf;
import dev.bpfjfr.agent.emitter.OwnRecording;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.stalls.StallFeature;
import dev.bpfjfr.agent.visit.Door;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.Libbpf;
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

/** Starts the recording and both halves, on a thread of its own. */
final class SetUp implements Runnable {
    private static final long PATIENCE_SECONDS = 10;

    private final Options options;
    private final boolean forAttach;
    private final Instrumentation instrumentation;
    private final CountDownLatch finished = new CountDownLatch(1);
    private volatile @Nullable FeatureBoard outcome;
    private volatile boolean exiting;

    SetUp(Options options, boolean forAttach, Instrumentation instrumentation) {
        this.forAttach = forAttach;
        this.options = options;
        this.instrumentation = instrumentation;
    }

    /** Waits until every feature has started or failed, and tells whether those that the options name all run. */
    boolean await() throws InterruptedException {
        finished.await();
        FeatureBoard board = outcome;
        return board != null && !board.lacksRequested();
    }

    @Override
    public void run() {
        boolean collecting = false;
        try {
            Prerequisites.checkPlatform();
            collecting = start();
        } catch (BpfException e) {
            Console.warn(String.valueOf(e.getMessage()));
        } catch (IOException | ParseException | RuntimeException e) {
            Console.warn(
                    exiting || isShuttingDown(e)
                            ? "Cannot record: the application ended before set-up did. Add wait=on for one so short."
                            : "Cannot start Flight Recorder: " + e
                                    + ". Check that its repository in java.io.tmpdir is writable.");
        } finally {
            if (!collecting) {
                finished.countDown();
            }
        }
    }

    private static boolean isShuttingDown(Throwable e) {
        return String.valueOf(e.getMessage()).contains("Shutdown in progress");
    }

    /** Tells whether a collector has taken over. */
    private boolean start() throws IOException, ParseException {
        JdkAccess jdk = new JdkAccess(instrumentation);
        boolean askedOnCommandLine =
                jdk.jvmArguments().stream().anyMatch(option -> option.startsWith("-XX:StartFlightRecording"));
        FutureTask<@Nullable BpfException> nativeCalls = new FutureTask<>(() -> prepareNativeCalls(jdk));
        if (options.waitsForSetUp()) {
            // Flight Recorder takes longer to start than all the rest, and main is waiting.
            new Thread(nativeCalls, "bpfjfr-native").start();
        }
        if (askedOnCommandLine && !options.waitsForSetUp()) {
            awaitFlightRecorder();
        }
        FeatureBoard board = new FeatureBoard();
        Chunks chunks = Chunks.install(board);
        DiskGuard guard = new DiskGuard(board, jdk.jvmArguments());
        if (OwnRecording.isWanted(options, askedOnCommandLine)) {
            board.report(OwnRecording.start(options, guard));
        }
        if (!forAttach) {
            Features.turnedOff(options).forEach(board::note);
        }
        List<Feature> features = Features.of(options);
        outcome = board;
        chunks.expectCollector();
        boolean collecting = false;
        try {
            awaitNativeCalls(nativeCalls);
            guard.enableReserve();
            JvmHalf jvm = new JvmHalf(jdk, board, chunks, guard);
            board.report(jvm.threadStatus());
            collect(features, jvm);
            collecting = true;
        } catch (BpfException e) {
            Console.warn(String.valueOf(e.getMessage()));
            for (Feature feature : features) {
                board.note(new FeatureStatus(feature.name(), feature.requested(), false, e.getMessage()));
            }
        } finally {
            if (!collecting) {
                chunks.disconnect();
            }
        }
        return collecting;
    }

    /** Returns why they are not possible, or null. */
    private @Nullable BpfException prepareNativeCalls(JdkAccess jdk) {
        try {
            Prerequisites.enableNativeCalls(jdk);
        } catch (BpfException e) {
            return e;
        }
        try {
            if (StallFeature.isWanted(options)) {
                Libbpf.load();
            }
        } catch (BpfException e) {
            // Each feature that needs it finds that out again, and says what is lost.
        }
        return null;
    }

    private static void awaitNativeCalls(FutureTask<@Nullable BpfException> nativeCalls) throws BpfException {
        // This does nothing if another thread has begun.
        nativeCalls.run();
        try {
            BpfException failure = nativeCalls.get();
            if (failure != null) {
                throw failure;
            }
        } catch (InterruptedException | ExecutionException e) {
            throw new IllegalStateException(e.getCause() != null ? e.getCause() : e);
        }
    }

    /** A collector that has nothing to run ends at once, and leaves the place to {@code attach}. */
    private void collect(List<Feature> features, JvmHalf jvm) throws BpfException {
        Semaphore vacancy = new Semaphore(0);
        try {
            Door.open(jvm, vacancy);
        } catch (IOException e) {
            jvm.board()
                    .note(FeatureStatus.optional(
                            "attach",
                            "Cannot wait for 'attach': " + e.getMessage()
                                    + ". Let the JVM make Unix sockets and memory files."));
        }
        JfrEmitter emitter = jvm.start(options, new Resources(), finished::countDown);
        Collector collector = new Collector(features, emitter);
        emitter.connect(collector);
        Runnable poll = () -> {
            try {
                collector.run();
            } finally {
                vacancy.release();
            }
        };
        jvm.newThread(poll, "bpfjfr-poller").start();
    }

    /** The JVM starts its recording right after the agents. Initialising JFR from two threads at once is asking for trouble. */
    private static void awaitFlightRecorder() {
        long deadline = System.nanoTime() + TimeUnit.SECONDS.toNanos(PATIENCE_SECONDS);
        while (!FlightRecorder.isInitialized() && System.nanoTime() - deadline < 0) {
            LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
        }
    }

    /** Keeps the JVM from halting halfway through set-up, which could leave temporary files behind. */
    void awaitAtExit() {
        exiting = true;
        try {
            finished.await(PATIENCE_SECONDS, TimeUnit.SECONDS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
    }
}
