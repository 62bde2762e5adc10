package dev.bpfjfr.analysis.explain;

import static dev.bpfjfr.analysis.event.PlainEvent.MS;
import static dev.bpfjfr.analysis.model.Models.WORKER;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.analysis.event.PlainEvent;
import dev.bpfjfr.analysis.model.Models;
import java.util.Comparator;
import java.util.List;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.constraints.IntRange;
import net.jqwik.api.constraints.LongRange;
import net.jqwik.api.constraints.Size;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class SlowestEventsTest {
    @Property
    void itKeepsTheLongestAndCountsThemAll(
            @ForAll @Size(min = 1, max = 40) List<@LongRange(min = 1, max = 9) Long> millis,
            @ForAll @IntRange(min = 1, max = 5) int limit) {
        SlowestEvents slowest = new SlowestEvents("Request", limit, event -> true, null);
        Models.feed(
                slowest,
                millis.stream()
                        .map(length -> PlainEvent.of("app.Request", WORKER, 0, length))
                        .toList());

        SlowestEvents.Result result = slowest.of("app.Request");

        List<Long> sorted = millis.stream().map(length -> length * MS).sorted().toList();
        assertThat(result.count()).isEqualTo(sorted.size());
        assertThat(result.medianNanos()).isEqualTo(sorted.get(sorted.size() / 2));
        assertThat(result.events().stream().map(Occurrence::nanos))
                .containsExactlyElementsOf(sorted.stream()
                        .sorted(Comparator.reverseOrder())
                        .limit(limit)
                        .toList());
    }

    @ParameterizedTest
    @CsvSource({"Request, a.Request b.a.Request", "a.Request, a.Request", "quest, ''"})
    void theLastPartOfANameWillDoUnlessATypeHasThatVeryName(String wanted, String types) {
        SlowestEvents slowest = new SlowestEvents(wanted, 1, event -> true, null);
        Models.feed(
                slowest, List.of(PlainEvent.of("a.Request", WORKER, 0, 1), PlainEvent.of("b.a.Request", WORKER, 0, 1)));

        assertThat(String.join(" ", slowest.matchingTypes())).isEqualTo(types);
    }
}
