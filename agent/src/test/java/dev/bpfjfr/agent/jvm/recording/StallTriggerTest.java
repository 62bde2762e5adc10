package dev.bpfjfr.agent.jvm.recording;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.StallRecord;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class StallTriggerTest {
    private static final long THRESHOLD = 100;

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            RUN_QUEUE | worker          | false | 0   | 150 | 150
            BLOCKED   | worker          | false | 0   | 150 | 150
            BLOCKED   | worker          | true  | 0   | 150 | 0
            BLOCKED   | worker          | false | 60  | 60  | 120
            BLOCKED   | worker          | false | 100 | 500 | 0
            BLOCKED   | bpfjfr-trigger  | false | 0   | 150 | 0
            BLOCKED   | JFR Recorder Th | false | 0   | 150 | 0
            """)
    void aStallCountsAsAWholeAndOnce(
            StallCause cause, String thread, boolean idle, long earlier, long duration, long expected) {
        Layout layout = cause.layout();
        RecordWriter record = new RecordWriter(layout).set(StallCause.Fields.EARLIER_TIME, earlier);
        if (idle) {
            record.set(StallCause.Fields.IDLE, true);
        }
        StallRecord stall = new StallRecord(0, duration, new OsThread(2, 1, thread), false, 0, 0, 0, record.finish());

        assertThat(StallTrigger.countedNanos(layout, stall, THRESHOLD)).isEqualTo(expected);
    }
}
