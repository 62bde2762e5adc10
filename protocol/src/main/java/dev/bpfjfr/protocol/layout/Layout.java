package dev.bpfjfr.protocol.layout;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.ToIntFunction;

/**
 * One kind of record, and the event type that it becomes. A layout that can be constructed is safe to register: an
 * illegal name could make a whole recording unreadable.
 *
 * @param ofThread whether events also carry the thread's OS identity
 * @param threshold the default of the JFR setting, in nanoseconds, if the collector applies that setting itself; else
 *     {@link #NO_THRESHOLD}
 */
public record Layout(
        String name,
        String label,
        String description,
        List<String> category,
        boolean ofThread,
        List<Field> fields,
        long threshold) {
    public static final long NO_THRESHOLD = -1;

    /** JDK 17 passes an event's fields to one method, and a method takes at most 127 longs. */
    public static final int MAX_FIELDS = 120;

    public static final int MAX_BYTES = 1 << 24;

    public Layout {
        if (!name.equals(Names.type(name.split("\\.", -1)))) {
            throw new IllegalArgumentException("'" + name + "' is not a legal event name");
        }
        if (fields.size() > MAX_FIELDS) {
            throw new IllegalArgumentException("it has more than " + MAX_FIELDS + " fields");
        }
        Set<String> names = new HashSet<>();
        for (Field field : fields) {
            if (!names.add(field.name())) {
                throw new IllegalArgumentException("two of its fields would be called " + field.name());
            }
        }
        category = List.copyOf(category);
        fields = List.copyOf(fields);
    }

    public Layout(
            String name,
            String label,
            String description,
            List<String> category,
            boolean ofThread,
            List<Field> fields) {
        this(name, label, description, category, ofThread, fields, NO_THRESHOLD);
    }

    public Layout withThreshold(long nanos) {
        return new Layout(name, label, description, category, ofThread, fields, nanos);
    }

    /** The same event type, for records that a BPF program lays out. */
    public Layout withOffsets(ToIntFunction<Field> byteOffset) {
        List<Field> placed = fields.stream()
                .map(field -> field.atBit(byteOffset.applyAsInt(field) * Byte.SIZE))
                .toList();
        return new Layout(name, label, description, category, ofThread, placed, threshold);
    }

    /** Starts a layout whose records a {@link RecordWriter} fills. */
    public static Builder of(String name, String label, String description, String... category) {
        return new Builder(name, label, description, List.of(category));
    }

    /** The layout without the text of its constants. Layouts with the same schema can be one event type. */
    public Layout schema() {
        List<Field> blanked = fields.stream()
                .map(field -> field.shape() instanceof Shape.Constant
                        ? new Field(
                                field.name(),
                                field.label(),
                                field.description(),
                                0,
                                new Shape.Constant(""),
                                field.unit())
                        : field)
                .toList();
        return new Layout(name, label, description, category, ofThread, blanked, threshold);
    }

    static void checkPlace(String name, int bitOffset, Shape shape) {
        boolean bitwise =
                shape instanceof Shape.Int || shape instanceof Shape.Bool || shape instanceof Shape.Enumeration;
        if (bitOffset < 0 || bitOffset / Byte.SIZE > MAX_BYTES || (!bitwise && bitOffset % Byte.SIZE != 0)) {
            throw new IllegalArgumentException(name + " lies at the impossible bit offset " + bitOffset);
        }
    }

    /** Places each field after the one before. */
    public static final class Builder {
        private final Layout empty;
        private final List<Field> fields = new ArrayList<>();
        private int bits;

        private Builder(String name, String label, String description, List<String> category) {
            empty = new Layout(name, label, description, category, false, List.of());
        }

        public Builder add(Field... more) {
            return add(List.of(more));
        }

        public Builder add(List<Field> more) {
            for (Field field : more) {
                fields.add(field.atBit(bits));
                bits += field.shape().bits();
            }
            return this;
        }

        public Layout build(boolean ofThread) {
            return new Layout(empty.name, empty.label, empty.description, empty.category, ofThread, fields);
        }
    }
}
