package dev.bpfjfr.agent.jvm.recording;

import dev.bpfjfr.jfr.hotspot.ChunkReserve;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.io.File;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Recording;
import jdk.jfr.RecordingState;
import org.jspecify.annotations.Nullable;

/**
 * HotSpot ends the process when JFR cannot write to its repository. The application did not ask for the agent's
 * recording, so that recording is stopped before the disk is full.
 */
public final class DiskGuard {
    static final long MIN_FREE_BYTES = 8 << 20;

    /** Enough for a new chunk and its reserve, without coming near {@link #MIN_FREE_BYTES}. */
    static final long MIN_BYTES_TO_START = 4 * MIN_FREE_BYTES;

    private static final long PERIOD_NANOS = TimeUnit.MILLISECONDS.toNanos(200);

    /** With plenty of room, the disk is checked only as often as it could fill at the fastest speed. */
    private static final long LONGEST_PERIOD_NANOS = TimeUnit.SECONDS.toNanos(5);

    private static final long FASTEST_BYTES_PER_NANO = 4;

    private final FeatureStatuses features;
    private final String repositoryParent;
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
    private volatile boolean mayCallNatively;

    public DiskGuard(FeatureStatuses features, List<String> jvmArguments) {
        this.features = features;
        Pattern moved = Pattern.compile("-XX:FlightRecorderOptions.*?[:=,]repository=([^,]+).*");
        repositoryParent = jvmArguments.stream()
                .map(moved::matcher)
                .filter(Matcher::matches)
                .map(option -> option.group(1))
                .reduce(System.getProperty("java.io.tmpdir"), (earlier, later) -> later);
    }

    /** From now on space is also preallocated, in case the disk fills between two checks. That needs native calls. */
    public void enableReserve() {
        mayCallNatively = true;
    }

    /** Where JFR writes now, or before its first recording will write. */
    private File repository() {
        return new File(Objects.requireNonNullElse(Repository.current(), repositoryParent));
    }

    /** {@link Long#MAX_VALUE} if the file system does not report its size. */
    long freeBytes() {
        return freeBytes(repository());
    }

    static long freeBytes(File directory) {
        return directory.getTotalSpace() == 0 ? Long.MAX_VALUE : directory.getUsableSpace();
    }

    String full() {
        return "the disk that holds " + repository() + " is full, and Flight Recorder would end the JVM."
                + " Make room, or move it with -XX:FlightRecorderOptions:repository=DIRECTORY.";
    }

    /**
     * @param repositoryChanged is told where the chunks are, now and when {@code jcmd JFR.configure} moves them
     * @param restart see {@link #whenThereIsRoom}. It is used only if this guard has stopped the recording
     */
    void watch(
            Recording recording,
            FeatureStatus running,
            Consumer<Path> repositoryChanged,
            @Nullable Supplier<FeatureStatus> restart)
            throws BpfException {
        File first = repository();
        repositoryChanged.accept(first.toPath());
        startThread(() -> {
            if (guard(recording, running, repositoryChanged, first) && restart != null) {
                if (recording.getDestination() == null) {
                    // JFR closes only a recording that it has written, so each full disk would leave chunks behind.
                    recording.close();
                }
                awaitRoom(restart);
            }
        });
    }

    /** Starts a recording, on a thread of its own, once the disk has room for one. Its status is not printed if it runs. */
    void whenThereIsRoom(Supplier<FeatureStatus> start) throws BpfException {
        startThread(() -> awaitRoom(start));
    }

    private static void startThread(Runnable task) throws BpfException {
        Threads.startDaemon(new Thread(task, "bpfjfr-disk"));
    }

    private void awaitRoom(Supplier<FeatureStatus> start) {
        while (!JvmExit.hasBegun()) {
            try {
                if (freeBytes() >= MIN_BYTES_TO_START) {
                    features.report(start.get());
                    return;
                }
            } catch (OutOfMemoryError e) {
                backoff.pause();
            } catch (RuntimeException | InternalError e) {
                if (!JvmExit.hasBegun()) {
                    features.report(FeatureStatus.crashed(FeatureNames.RECORD, true, e));
                }
                return;
            }
            LockSupport.parkNanos(PERIOD_NANOS);
            Thread.interrupted();
        }
    }

    /** Returns when the recording has stopped, and tells whether that was for lack of space. */
    private boolean guard(Recording recording, FeatureStatus running, Consumer<Path> repositoryChanged, File first) {
        boolean wasFull = false;
        File told = first;
        ChunkReserve reserve = null;
        while (recording.getState() == RecordingState.RUNNING) {
            long pause = PERIOD_NANOS;
            try {
                if (!told.equals(repository())) {
                    told = repository();
                    repositoryChanged.accept(told.toPath());
                }
                long free = freeBytes();
                pause = Math.max(PERIOD_NANOS, Math.min(LONGEST_PERIOD_NANOS, free / FASTEST_BYTES_PER_NANO));
                if (free < MIN_FREE_BYTES && isAlone(recording)) {
                    features.report(new FeatureStatus(
                            running.name(), running.requested(), false, "Cannot go on recording: " + full()));
                    wasFull = true;
                    recording.stop();
                } else if (mayCallNatively) {
                    reserve = reserve != null ? reserve : new ChunkReserve();
                    reserve.renew(repository());
                }
            } catch (OutOfMemoryError e) {
                backoff.pause();
            } catch (IllegalStateException e) {
                // Someone else has just stopped the recording, which ends this loop.
            }
            LockSupport.parkNanos(reserve == null ? PERIOD_NANOS : pause);
            Thread.interrupted();
        }
        if (reserve != null) {
            reserve.close();
        }
        return wasFull;
    }

    /** Beside another recording, stopping this one would only start a new chunk, which has no reserve. */
    private static boolean isAlone(Recording recording) {
        return FlightRecorder.getFlightRecorder().getRecordings().stream()
                .filter(other -> other != null && other.isToDisk() && other.getState() == RecordingState.RUNNING)
                .allMatch(other -> other.getId() == recording.getId());
    }
}
