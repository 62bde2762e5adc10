package dev.bpfjfr.agent.counters;

import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.Names;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.util.List;

/** The fields in which an event of a call tells how far each counter moved. */
public final class CounterFields {
    private static final int MAX_FIELDS = 32;

    private CounterFields() {}

    /** Ends a layout with a field for each counter. */
    public static Layout build(Layout.Builder layout, String type, List<CounterSpec> counters) throws BpfException {
        try {
            if (counters.size() > MAX_FIELDS) {
                throw new IllegalArgumentException("the options name more than " + MAX_FIELDS + " counters");
            }
            for (CounterSpec counter : counters) {
                String description =
                        "How far the counter moved for this thread. Absent unless this call's counters= has it";
                layout.number(Names.field(camelCase(counter.text())), counter.text(), description, Unit.NONE);
            }
            return layout.build(true);
        } catch (IllegalArgumentException e) {
            throw new BpfException(
                    "define event type " + type,
                    String.valueOf(e.getMessage()),
                    "Use fewer counters, or rename one with counter.NAME=.");
        }
    }

    private static String camelCase(String counter) {
        StringBuilder name = new StringBuilder();
        for (String word : counter.split("[^A-Za-z0-9_]+", -1)) {
            if (!word.isEmpty()) {
                name.append(
                        name.isEmpty() ? Character.toLowerCase(word.charAt(0)) : Character.toUpperCase(word.charAt(0)));
                name.append(word, 1, word.length());
            }
        }
        return name.toString();
    }
}
