package dev.bpfjfr.protocol.layout;

/** One field of an event, and where a record keeps it. */
public record Field(String name, String label, String description, int bitOffset, Shape shape, Unit unit) {
    public Field {
        if (!name.equals(Names.field(name))) {
            throw new IllegalArgumentException("'" + name + "' is not a legal field name");
        }
        Layout.checkPlace(name, bitOffset, shape);
    }

    public static Field integer(String name, String label, String description) {
        return new Field(name, label, description, 0, Shape.S32, Unit.NONE);
    }

    public static Field number(String name, String label, String description, Unit unit) {
        return new Field(name, label, description, 0, Shape.S64, unit);
    }

    public static Field flag(String name, String label, String description) {
        return new Field(name, label, description, 0, new Shape.Bool(Byte.SIZE), Unit.NONE);
    }

    public static Field text(String name, String label, String description) {
        return new Field(name, label, description, 0, new Shape.Text(), Unit.NONE);
    }

    /** The same field at another place in a record. */
    public Field atBit(int offset) {
        return new Field(name, label, description, offset, shape, unit);
    }

    /** The same field, for an event type in which it has a narrower meaning. */
    public Field describedAs(String other) {
        return new Field(name, label, other, bitOffset, shape, unit);
    }
}
