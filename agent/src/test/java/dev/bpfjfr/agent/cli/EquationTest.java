package dev.bpfjfr.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.jmc.explain.Breakdown;
import dev.bpfjfr.jmc.explain.Breakdown.Part;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class EquationTest {
    @Property
    void theRoundedTermsAddUp(@ForAll @Size(min = 1, max = 12) List<@LongRange(min = 1, max = 90_000_000) Long> nanos) {
        List<Part> parts = nanos.stream().map(each -> new Part("waiting", each)).toList();
        long total = nanos.stream().mapToLong(Long::longValue).sum();

        String equation = Equation.of(new Breakdown(0, total, null, Map.of(), parts, List.of()));

        assertThat(equation.strip())
                .startsWith(Pattern.compile("[=+] (\\d+)")
                                .matcher(equation)
                                .results()
                                .mapToLong(term -> Long.parseLong(term.group(1)))
                                .sum()
                        + " ");
    }
}
