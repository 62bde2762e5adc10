package dev.bpfjfr.agent.jvm.recording;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class TriggerScheduleTest {
    /** System.nanoTime() may overflow, here after 50 s. */
    private static final long START = Long.MAX_VALUE - seconds(50);

    private final TriggerSchedule schedule = new TriggerSchedule(START);

    private static long seconds(long count) {
        return TimeUnit.SECONDS.toNanos(count);
    }

    private static long at(long second) {
        return START + seconds(second);
    }

    private void writeAt(long second) {
        assertThat(schedule.nanosUntilDue(at(second))).isZero();
        schedule.pause(at(second));
        schedule.clearUpTo(at(second));
    }

    @Test
    void theFirstFileIsDueAfterASecondHoweverMuchFollows() {
        assertThat(schedule.nanosUntilDue(at(5))).isEqualTo(TriggerSchedule.NEVER);
        assertThat(schedule.add(at(5), seconds(2))).isTrue();
        assertThat(schedule.nanosUntilDue(at(5))).isEqualTo(seconds(1));
        assertThat(schedule.add(at(6), seconds(2))).isFalse();

        assertThat(schedule.windowNanos(at(6))).isEqualTo(seconds(31));
        writeAt(6);
        assertThat(schedule.nanosUntilDue(at(1000))).isEqualTo(TriggerSchedule.NEVER);
    }

    @Test
    void whatComesWithinTheMinuteIsPutOffAndStillInTheWindow() {
        schedule.add(at(0), seconds(2));
        writeAt(1);
        schedule.add(at(10), seconds(2));
        schedule.add(at(55), seconds(2));

        assertThat(schedule.nanosUntilDue(at(10))).isEqualTo(seconds(51));
        assertThat(schedule.nanosUntilDue(at(60))).isEqualTo(seconds(1));
        assertThat(schedule.windowNanos(at(61))).isEqualTo(seconds(81));
        writeAt(61);
    }

    @Test
    void aSteadyFloodGivesOneFileAMinute() {
        int files = 0;
        for (int second = 0; second < 600; second++) {
            schedule.add(at(second), seconds(2));
            if (schedule.nanosUntilDue(at(second)) == 0) {
                writeAt(second);
                files++;
            }
        }
        assertThat(files).isEqualTo(10);
    }

    @Test
    void whatComesAfterTheChunksEndNeedsAnotherFile() {
        schedule.add(at(0), seconds(2));
        schedule.add(at(2), seconds(2));
        schedule.pause(at(3));
        schedule.clearUpTo(at(1));

        assertThat(schedule.nanosUntilDue(at(3))).isEqualTo(seconds(60));
    }

    @Test
    void theWindowReachesToTheStartOfALongRequestWithinFiveMinutes() {
        schedule.add(at(0), seconds(45));
        assertThat(schedule.windowNanos(at(0))).isEqualTo(seconds(47));

        schedule.add(at(0), Long.MAX_VALUE);
        assertThat(schedule.windowNanos(at(0))).isEqualTo(seconds(300));
    }
}
