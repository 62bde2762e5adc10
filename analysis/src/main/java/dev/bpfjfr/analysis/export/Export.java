package dev.bpfjfr.analysis.export;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.RecordingSummary;
import dev.bpfjfr.analysis.model.Segment;
import dev.bpfjfr.analysis.model.SegmentModels;
import java.io.IOException;
import java.util.List;

/** Writes one format, a segment of the recording at a time. */
public interface Export {
    void add(RecordingModel model) throws IOException, RecordingException;

    void finish() throws IOException;

    /** Whether it found nothing to write. */
    boolean isEmpty();

    default void write(EventSource source, RecordingSummary summary) throws RecordingException, IOException {
        try (SegmentModels models = new SegmentModels(
                source, summary, Segment.split(source.extents(), Segment.BYTES, summary.window(), List.of()))) {
            while (models.hasNext()) {
                add(models.next());
            }
        }
        finish();
    }
}
