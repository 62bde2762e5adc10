package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.Iterator;
import java.util.List;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;

/** Gives the models of some segments in order, and meanwhile builds the next ones on other threads. */
public final class SegmentModels implements AutoCloseable {
    /** Enough for the model of a segment that was widened for a long request. */
    private static final long HEAP_PER_MODEL = 110 << 20;

    /** Building is about three times the work of what is done with a model. */
    private static final int MOST_BUILDERS = 3;

    private final EventSource source;
    private final RecordingSummary summary;
    private final Iterator<Segment> segments;
    private final Deque<Future<RecordingModel>> building = new ArrayDeque<>();
    private final ExecutorService builders;
    private final long ahead;

    public SegmentModels(EventSource source, RecordingSummary summary, List<Segment> segments) {
        this.source = source;
        this.summary = summary;
        this.segments = segments.iterator();
        Runtime runtime = Runtime.getRuntime();
        ahead = Math.min(
                Math.min(MOST_BUILDERS, runtime.availableProcessors() - 1), runtime.maxMemory() / HEAP_PER_MODEL - 1);
        builders = Executors.newCachedThreadPool();
    }

    public boolean hasNext() {
        return !building.isEmpty() || segments.hasNext();
    }

    /** The caller must have let go of the one before. */
    public RecordingModel next() throws RecordingException {
        Segment own = building.isEmpty() ? segments.next() : null;
        Future<RecordingModel> started = building.poll();
        while (building.size() < ahead && segments.hasNext()) {
            Segment segment = segments.next();
            building.add(builders.submit(() -> RecordingModel.of(source, summary, segment)));
        }
        return own != null ? RecordingModel.of(source, summary, own) : await(requireNonNull(started));
    }

    private static RecordingModel await(Future<RecordingModel> model) throws RecordingException {
        try {
            return model.get();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
            throw new RecordingException("Reading was interrupted.");
        } catch (ExecutionException e) {
            if (e.getCause() instanceof RecordingException unreadable) {
                throw unreadable;
            } else if (e.getCause() instanceof Error error) {
                throw error;
            }
            throw new IllegalStateException(e.getCause());
        }
    }

    @Override
    public void close() {
        builders.shutdown();
    }
}
