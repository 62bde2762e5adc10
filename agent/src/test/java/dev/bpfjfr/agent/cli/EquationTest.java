package dev.bpfjfr.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.report.Term;
import java.util.List;
import java.util.regex.Pattern;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class EquationTest {
    @Property
    void theRoundedTermsAddUp(@ForAll @Size(min = 1, max = 12) List<@LongRange(min = 1, max = 90_000_000) Long> nanos) {
        List<Term> summands = nanos.stream()
                .map(each -> new Term(null, "waiting", each, 0, null))
                .toList();
        long total = nanos.stream().mapToLong(Long::longValue).sum();

        String equation = Equation.of(total, summands);

        assertThat(equation.strip())
                .startsWith(Pattern.compile("[=+] (\\d+)")
                                .matcher(equation)
                                .results()
                                .mapToLong(term -> Long.parseLong(term.group(1)))
                                .sum()
                        + " ");
    }
}
