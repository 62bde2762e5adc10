package dev.bpfjfr.linux;

import static org.assertj.core.api.Assertions.assertThat;

import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;

class GlobTest {
    @Provide
    Arbitrary<String> words() {
        return Arbitraries.strings().withChars("ab*").ofMaxLength(7);
    }

    @Property(seed = "20261225", tries = 20_000)
    void agreesWithARegularExpression(@ForAll("words") String pattern, @ForAll("words") String name) {
        assertThat(new Glob(pattern).test(name)).isEqualTo(name.matches(pattern.replace("*", ".*")));
    }
}
