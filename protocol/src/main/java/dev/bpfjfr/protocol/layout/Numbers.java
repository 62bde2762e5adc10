package dev.bpfjfr.protocol.layout;

import java.math.BigInteger;
import java.nio.ByteBuffer;

/** Reads integers of any width and alignment out of a record. Callers with constant arguments get a single load. */
public final class Numbers {
    public static final long ABSENT = Long.MIN_VALUE;

    private Numbers() {}

    /** Whether the record that spans {@code start} to {@code end} holds all of a value. */
    public static boolean holds(int start, int end, int bitOffset, int bits) {
        return (bitOffset + bits + 7) >>> 3 <= end - start;
    }

    /** A value of up to 64 bits, or {@link #ABSENT} if the record is too short for it. */
    public static long read(ByteBuffer data, int start, int end, int bitOffset, int bits, boolean signed) {
        if (!holds(start, end, bitOffset, bits)) {
            return ABSENT;
        }
        int at = start + (bitOffset >>> 3);
        int shift = bitOffset & 7;
        long raw = switch (shift == 0 ? bits : 0) {
            case 8 -> data.get(at);
            case 16 -> data.getShort(at);
            case 32 -> data.getInt(at);
            case 64 -> data.getLong(at);
            default -> gather(data, at, shift, bits);
        };
        int unused = Long.SIZE - bits;
        return signed ? raw << unused >> unused : raw << unused >>> unused;
    }

    private static long gather(ByteBuffer data, int at, int shift, int bits) {
        long raw = Byte.toUnsignedLong(data.get(at)) >>> shift;
        for (int have = Byte.SIZE - shift, next = at + 1; have < bits; have += Byte.SIZE, next++) {
            raw |= Byte.toUnsignedLong(data.get(next)) << have;
        }
        return raw;
    }

    /** A value of any width, which the record must hold. */
    static BigInteger readWide(ByteBuffer data, int start, int end, int bitOffset, Shape.Int shape) {
        int lowBits = Math.min(Long.SIZE, shape.bits());
        BigInteger value = unsigned(read(data, start, end, bitOffset, lowBits, false));
        if (shape.bits() > lowBits) {
            long high = read(data, start, end, bitOffset + lowBits, shape.bits() - lowBits, false);
            value = value.or(unsigned(high).shiftLeft(Long.SIZE));
        }
        boolean negative = shape.signed() && value.testBit(shape.bits() - 1);
        return negative ? value.subtract(BigInteger.ONE.shiftLeft(shape.bits())) : value;
    }

    private static BigInteger unsigned(long bits) {
        return bits >= 0
                ? BigInteger.valueOf(bits)
                : BigInteger.valueOf(bits & Long.MAX_VALUE).setBit(Long.SIZE - 1);
    }
}
