package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Shape;

/**
 * The Java type of an event field. An unsigned 32-bit value gets a {@code long}, so that no reader sees it as negative.
 */
enum FieldType {
    BOOLEAN("Z"),
    INT("I"),
    LONG("J"),
    DOUBLE("D"),
    STRING("Ljava/lang/String;");

    final String descriptor;

    FieldType(String descriptor) {
        this.descriptor = descriptor;
    }

    static FieldType of(Shape shape) {
        if (shape instanceof Shape.Int integer && integer.bits() <= Long.SIZE) {
            return integer.bits() + (integer.signed() ? 0 : 1) <= Integer.SIZE ? INT : LONG;
        } else if (shape instanceof Shape.Bool) {
            return BOOLEAN;
        }
        return shape instanceof Shape.Real ? DOUBLE : STRING;
    }
}
