package dev.bpfjfr.layout;

/** One field of an event, and where a record keeps it. */
public record Field(String name, String label, String description, int bitOffset, Shape shape, Unit unit) {
    public Field {
        if (!name.equals(Names.field(name))) {
            throw new IllegalArgumentException("'" + name + "' is not a legal field name");
        }
        Layout.checkPlace(name, bitOffset, shape);
    }
}
