package dev.bpfjfr.analysis.profile;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class CutStacksTest {
    private static final String INNER = "a\nb\nc\nd\ne\nf";

    private static String complete(String stack, String... others) {
        return new CutStacks(Stream.concat(Stream.of(stack), Stream.of(others))).complete(stack);
    }

    @Test
    void aCutStackGetsTheFramesThatAllLongerOnesAgreeOn() {
        assertThat(complete(INNER, INNER + "\ng", INNER + "\ng\nh\ni")).isEqualTo(INNER + "\ng\nh\ni");
        assertThat(complete(INNER, INNER + "\ng\nh:1", INNER + "\ng\nh:12")).isEqualTo(INNER + "\ng");
        assertThat(complete(INNER, INNER + "\ng", INNER + "\nh")).isEqualTo(INNER);
    }

    @Test
    void aWholeOrAVeryShortStackStaysAsItIs() {
        String whole = INNER + "\njava.lang.Thread.run:840";

        assertThat(complete(whole, whole + "\nacme.Pool.work:3")).isEqualTo(whole);
        assertThat(complete("a\nb", INNER)).isEqualTo("a\nb");
    }
}
