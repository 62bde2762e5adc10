package dev.bpfjfr.collector.ctypes;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.protocol.layout.Shape;
import java.math.BigInteger;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.Locale;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Turns an option's text into the bytes of a C value. */
public final class Literals {
    private Literals() {}

    /** @throws IllegalArgumentException saying what {@code shape} takes, if it is not {@code text} */
    public static byte[] encode(String text, Shape shape) {
        ByteBuffer bytes = ByteBuffer.allocate(shape.bits() / Byte.SIZE).order(LITTLE_ENDIAN);
        put(bytes, text, shape);
        return bytes.array();
    }

    private static void put(ByteBuffer bytes, String text, Shape shape) {
        if (shape instanceof Shape.Int integer) {
            putInteger(bytes, text, integer, "");
        } else if (shape instanceof Shape.Bool) {
            putInteger(bytes, bool(text), new Shape.Int(shape.bits(), false), "");
        } else if (shape instanceof Shape.Enumeration choice) {
            String number = choice.names().entrySet().stream()
                    .filter(name -> name.getValue().equals(text))
                    .map(name -> name.getKey().toString())
                    .findFirst()
                    .orElse(text);
            putInteger(
                    bytes,
                    number,
                    choice.storage(),
                    String.join(", ", new TreeSet<>(choice.names().values())) + " or ");
        } else if (shape instanceof Shape.Chars chars) {
            byte[] encoded = text.getBytes(UTF_8);
            if (encoded.length >= chars.length()) {
                throw new IllegalArgumentException("text of at most " + (chars.length() - 1) + " bytes");
            }
            bytes.put(Arrays.copyOf(encoded, chars.length()));
        } else if (shape instanceof Shape.Array array && !(array.element() instanceof Shape.Array)) {
            String[] items = text.replaceAll("^\\[|]$", "").split(",", -1);
            if (items.length > array.length()) {
                throw new IllegalArgumentException("a list like [1,2] of at most " + array.length() + " values");
            }
            for (String item : items) {
                put(bytes, item.strip(), array.element());
            }
        } else {
            throw new IllegalArgumentException("no value from an option: only integers, bools, enums and arrays do");
        }
    }

    private static String bool(String text) {
        return switch (text.toLowerCase(Locale.ROOT)) {
            case "on", "true", "1" -> "1";
            case "off", "false", "0" -> "0";
            default -> throw new IllegalArgumentException("true or false");
        };
    }

    private static void putInteger(ByteBuffer bytes, String text, Shape.Int shape, String alternatives) {
        BigInteger limit = BigInteger.ONE.shiftLeft(shape.bits() - (shape.signed() ? 1 : 0));
        BigInteger min = shape.signed() ? limit.negate() : BigInteger.ZERO;
        BigInteger value = integer(text);
        if (value == null || value.compareTo(min) < 0 || value.compareTo(limit) >= 0) {
            throw new IllegalArgumentException(
                    alternatives + "a number from " + min + " to " + limit.subtract(BigInteger.ONE));
        }
        for (int shift = 0; shift < shape.bits(); shift += Byte.SIZE) {
            bytes.put(value.shiftRight(shift).byteValue());
        }
    }

    /** A decimal or {@code 0x} integer, or null. */
    public static @Nullable BigInteger integer(String text) {
        if (text.matches("[-+]?0[xX]\\p{XDigit}+")) {
            return new BigInteger(text.replaceFirst("0[xX]", ""), 16);
        }
        return text.matches("[-+]?\\d+") ? new BigInteger(text) : null;
    }
}
