package dev.bpfjfr.protocol.catalog;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Names;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.List;

/** The fields in which the event of a call tells how far each counter moved. Every counter in the options has one. */
public final class CounterFields {
    public static final int MAX_FIELDS = 32;

    private CounterFields() {}

    public static Field of(String counter) {
        String description = "How far the counter moved for this thread. Absent unless this call's counters= has it";
        return Field.number(Names.field(camelCase(counter)), counter, description, Unit.NONE);
    }

    /** @throws IllegalArgumentException if there are too many, or two fields would have one name */
    public static Layout append(Layout call, List<String> counters) {
        if (counters.size() > MAX_FIELDS) {
            throw new IllegalArgumentException("the options name more than " + MAX_FIELDS + " counters");
        }
        return Layout.of(
                        call.name(),
                        call.label(),
                        call.description(),
                        call.category().toArray(String[]::new))
                .add(call.fields())
                .add(counters.stream().map(CounterFields::of).toList())
                .build(call.ofThread());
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
