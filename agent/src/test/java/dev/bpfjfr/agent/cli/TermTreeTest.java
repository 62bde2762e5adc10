package dev.bpfjfr.agent.cli;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.explain.Part;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.report.Term;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;

class TermTreeTest {
    @Property
    void theRoundedTermsAddUp(@ForAll @Size(min = 1, max = 12) List<@LongRange(min = 1, max = 90_000_000) Long> nanos) {
        List<Part> parts = nanos.stream()
                .map(each -> new Part(new Activity.Running(null), null, each, 0, 0, 0, null, null, List.of()))
                .toList();

        TermTree tree = new TermTree(nanos.stream().mapToLong(Long::longValue).sum(), Term.of(parts, null, null));

        assertThat(tree.total())
                .startsWith(tree.lines()
                                .lines()
                                .mapToLong(line -> Long.parseLong(line.strip().split(" ", 2)[0]))
                                .sum()
                        + " ");
    }
}
