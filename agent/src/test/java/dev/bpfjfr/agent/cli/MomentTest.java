package dev.bpfjfr.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.interval.Interval;
import java.time.Duration;
import java.time.Instant;
import java.time.ZoneId;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class MomentTest {
    private static long nanos(String instant) {
        return Duration.between(Instant.EPOCH, Instant.parse(instant)).toNanos();
    }

    /** The recording spans the reader's midnight. */
    @ParameterizedTest
    @CsvSource({
        "23:59:30, 2026-03-01T22:59:30Z",
        "0:00:30.5, 2026-03-01T23:00:30.5Z",
        "2026-03-02 00:00:10, 2026-03-01T23:00:10Z",
        "2026-03-01T23:00:10Z, 2026-03-01T23:00:10Z",
        "1.5s, 2026-03-01T22:59:01.5Z",
        "-1m, 2026-03-01T23:00:00Z"
    })
    void eachFormMeansOneInstant(String text, String instant) {
        Interval recording = new Interval.Span(nanos("2026-03-01T22:59:00Z"), nanos("2026-03-01T23:01:00Z"));

        assertThat(Moment.parse(text, ZoneId.of("Europe/Berlin")).in().applyAsLong(recording))
                .isEqualTo(nanos(instant));
    }
}
