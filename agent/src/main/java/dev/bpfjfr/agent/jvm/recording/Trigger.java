package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * {@code trigger=}: writes the latest events to a file when a request or a stall is slow. It has a thread of its own,
 * because ending a chunk waits for the threads that see requests and stalls. It makes no native call.
 */
public final class Trigger {
    private static final long EXIT_WAIT_MILLIS = 2000;
    private static final long RECORDING_POLL_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final FeatureStatuses features;
    private final TriggerSchedule schedule = new TriggerSchedule(System.nanoTime());
    private volatile long threshold = Long.MAX_VALUE;
    private volatile @Nullable Thread thread;
    private volatile boolean stopped;

    public Trigger(FeatureStatuses features) {
        this.features = features;
    }

    /** Applies the options until {@code owner} is closed. Under attach, the JVM's own trigger goes on. */
    public void start(Options options, boolean isAttach, Resources owner) {
        Duration duration = options.trigger();
        if (duration == null) {
            return;
        } else if (isAttach) {
            features.report(new FeatureStatus(
                    "trigger=",
                    true,
                    false,
                    "Cannot apply trigger=: the JVM writes those files, and under 'attach' file= is on the command's side."
                            + " Start the JVM with -javaagent:bpfjfr.jar=trigger=DURATION, which needs no privileges,"
                            + " and attach without it."));
            return;
        }
        TriggerWriter writer = new TriggerWriter(features, options);
        writer.checkAtStart();
        Thread writing = new Thread(() -> run(writer), "bpfjfr-trigger");
        Runnable stop = () -> stop(writing, writer);
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(stop, "bpfjfr-trigger-exit"));
            Threads.startDaemon(writing);
        } catch (BpfException e) {
            features.report(new FeatureStatus(TriggerWriter.FEATURE, true, false, e.getMessage()));
            return;
        } catch (IllegalStateException e) {
            // The JVM is exiting already.
            return;
        }
        owner.own(stop::run);
        thread = writing;
        threshold = duration.toNanos();
    }

    /** The shortest request or stall that sets it off, in nanoseconds. {@link Long#MAX_VALUE} if none does. */
    public long threshold() {
        return threshold;
    }

    /**
     * A request or a stall has lasted this long. Any thread may call this, and none waits. Its type must be enabled, and
     * its event committed by the end of the current chunk. Call it once for each: what is observed after a file leads to another.
     */
    public void observe(long nanos) {
        if (nanos >= threshold && schedule.add(System.nanoTime(), nanos)) {
            LockSupport.unpark(thread);
        }
    }

    private void run(TriggerWriter writer) {
        OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
        try (writer) {
            while (!stopped) {
                try {
                    // The application may interrupt every thread, and a park would then return at once.
                    Thread.interrupted();
                    long longestPause = writer.awaitsRecording() ? RECORDING_POLL_NANOS : TriggerSchedule.NEVER;
                    long pause = schedule.nanosUntilDue(System.nanoTime());
                    if (pause == 0) {
                        writer.writeDue(schedule);
                    } else if (!stopped) {
                        LockSupport.parkNanos(Math.min(pause, longestPause));
                    }
                } catch (OutOfMemoryError e) {
                    backoff.pause();
                }
            }
        } catch (RuntimeException | LinkageError | InternalError e) {
            if (!JvmExit.hasBegun()) {
                features.report(FeatureStatus.crashed(TriggerWriter.FEATURE, true, e));
            }
        } finally {
            threshold = Long.MAX_VALUE;
        }
    }

    /** Gives a file that is being written a moment to become whole, and else deletes it. */
    private void stop(Thread writing, TriggerWriter writer) {
        stopped = true;
        LockSupport.unpark(writing);
        try {
            writing.join(EXIT_WAIT_MILLIS);
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        }
        writer.abandon();
    }
}
