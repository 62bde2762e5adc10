package dev.bpfjfr.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.concurrent.TimeUnit;
import org.junit.jupiter.api.Test;

class LogScaleTest {
    @Test
    void aBucketsMiddleIsWithinThreePercentOfItsDurations() {
        LogScale scale = new LogScale(4);
        int previous = 0;
        for (long nanos = 0; nanos < TimeUnit.DAYS.toNanos(3); nanos += 1 + nanos / 997) {
            int bucket = scale.bucket(nanos);

            assertThat(bucket).isBetween(previous, previous + 1);
            assertThat(Math.abs(scale.middle(bucket) - nanos)).isLessThanOrEqualTo(nanos / 32);
            previous = bucket;
        }
    }

    @Test
    void everyValueHasABucket() {
        LogScale scale = new LogScale(2);

        assertThat(scale.bucket(-5)).isZero();
        assertThat(scale.bucket(1L << 60)).isEqualTo(scale.size() - 1);
    }
}
