package dev.bpfjfr.collector.counters;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.catalog.CounterFields;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.List;
import java.util.Map;

/**
 * The counters of all options together.
 *
 * @param all each once, as the user wrote it
 * @param declared what each name of a {@code counter.NAME=} stands for
 */
public record CounterNames(List<CounterSpec> all, Map<CounterSpec, CounterSpec> declared) {
    /** What {@code counter} stands for if it is a declared name; else the counter itself. */
    public CounterSpec resolve(CounterSpec counter) {
        return declared.getOrDefault(counter, counter);
    }

    /** Gives the event type of a call a field for each counter. */
    public Layout addFieldsTo(Layout call) throws BpfException {
        try {
            return CounterFields.append(
                    call, all.stream().map(CounterSpec::text).toList());
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    "define event type " + call.name(),
                    String.valueOf(e.getMessage()),
                    "Use fewer counters, or rename one with counter.NAME=.");
        }
    }
}
