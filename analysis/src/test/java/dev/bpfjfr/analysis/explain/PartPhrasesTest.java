package dev.bpfjfr.analysis.explain;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import org.junit.jupiter.api.Test;

class PartPhrasesTest {
    private static Part forCarrier(Part.Awaited pinner) {
        Part inner = new Part(new Activity.Running(null), null, 1, 0, 0, 0, null, null, List.of());
        return new Part(
                new Activity.Pending(CauseId.CARRIER, null, true), null, 9, 1, 0, 0, null, pinner, List.of(inner));
    }

    @Test
    void aCarrierIsPinnedOnlyByAKnownThread() {
        Part.Awaited pinner = new Part.Awaited(RecordedThread.ofJava(7, "pinner", true), true, null);

        assertThat(PartPhrases.isPinned(forCarrier(pinner))).isTrue();
        assertThat(PartPhrases.isPinned(forCarrier(null))).isFalse();
    }
}
