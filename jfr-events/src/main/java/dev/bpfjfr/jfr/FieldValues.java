package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Numbers;
import java.nio.ByteBuffer;

/**
 * Conversions that generated code calls for fields that are not longs. They cannot be in the events' base class: there,
 * JDK 17's JFR takes any method with one parameter and a boolean result for a setting definition.
 */
final class FieldValues {
    private FieldValues() {}

    static int asInt(long value) {
        return value == Numbers.ABSENT ? Integer.MIN_VALUE : (int) value;
    }

    static boolean asBoolean(long value) {
        return value != 0 && value != Numbers.ABSENT;
    }

    static double readReal(ByteBuffer data, int start, int end, int bitOffset, int bits) {
        if (!Numbers.holds(start, end, bitOffset, bits)) {
            return Double.NaN;
        }
        int at = start + bitOffset / Byte.SIZE;
        return bits == Float.SIZE ? data.getFloat(at) : data.getDouble(at);
    }
}
