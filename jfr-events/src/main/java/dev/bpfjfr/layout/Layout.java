package dev.bpfjfr.layout;

import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;

/**
 * One kind of record, and the event type that it becomes. A layout that can be constructed is safe to register: an
 * illegal name could make a whole recording unreadable.
 *
 * @param ofThread whether events also carry the thread's OS identity
 * @param threshold the shortest event in nanoseconds unless a JFR setting says otherwise, for a type whose producer
 *     wants to know of that setting; else {@link #NO_THRESHOLD}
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

        public Builder integer(String name, String label, String description) {
            return add(name, label, description, Shape.S32, Unit.NONE);
        }

        public Builder number(String name, String label, String description, Unit unit) {
            return add(name, label, description, Shape.S64, unit);
        }

        public Builder flag(String name, String label, String description) {
            return add(name, label, description, new Shape.Bool(Byte.SIZE), Unit.NONE);
        }

        public Builder text(String name, String label, String description) {
            return add(name, label, description, new Shape.Text(), Unit.NONE);
        }

        /** Leaves room for what is not a field. */
        public Builder skip(int bytes) {
            bits += bytes * Byte.SIZE;
            return this;
        }

        public Builder add(String name, String label, String description, Shape shape, Unit unit) {
            fields.add(new Field(name, label, description, bits, shape, unit));
            bits += shape.bits();
            return this;
        }

        public Layout build(boolean ofThread) {
            return new Layout(empty.name, empty.label, empty.description, empty.category, ofThread, fields);
        }
    }
}
