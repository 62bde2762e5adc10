package dev.bpfjfr.collector.ctypes;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfType;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/**
 * Where a struct of the agent's own keeps a value. Offsets count from the start of the outermost struct, which the
 * methods that read and write take as {@code base}. See {@link CTypes}.
 */
public final class CMember {
    private final Btf btf;
    private final String name;
    private final BtfType type;
    private final int offset;
    private final int size;
    private final boolean signed;

    CMember(Btf btf, String name, int typeId, int offset) {
        this.btf = btf;
        this.name = name;
        this.offset = offset;
        type = btf.resolve(typeId);
        size = btf.sizeOf(typeId);
        signed = type instanceof BtfType.Int integer && integer.signed();
    }

    public int offset() {
        return offset;
    }

    public int size() {
        return size;
    }

    public CMember member(String wanted) {
        CMember found = find(wanted);
        if (found == null) {
            throw new IllegalArgumentException(name + " has no member " + wanted);
        }
        return found;
    }

    /** A member of this struct or union, or of an anonymous one inside it. */
    public @Nullable CMember find(String wanted) {
        for (BtfType.Member member : ((BtfType.Struct) type).members()) {
            if (member.name().equals(wanted) || member.name().isEmpty()) {
                CMember inner = new CMember(btf, wanted, member.type(), offset + member.bitOffset() / Byte.SIZE);
                CMember found = member.name().isEmpty() ? inner.find(wanted) : inner;
                if (found != null) {
                    return found;
                }
            }
        }
        return null;
    }

    /** Those that {@link #find} finds. */
    public List<String> memberNames() {
        List<String> names = new ArrayList<>();
        for (BtfType.Member member : ((BtfType.Struct) type).members()) {
            names.addAll(
                    member.name().isEmpty()
                            ? new CMember(btf, name, member.type(), 0).memberNames()
                            : List.of(member.name()));
        }
        return names;
    }

    /** The elements of this array. */
    public List<CMember> elements() {
        return IntStream.range(0, length()).mapToObj(this::element).toList();
    }

    public CMember element(int index) {
        BtfType.Array array = (BtfType.Array) type;
        return new CMember(
                btf,
                name,
                array.element(),
                offset + Objects.checkIndex(index, array.length()) * (size / array.length()));
    }

    /** Of this array. */
    public int length() {
        return ((BtfType.Array) type).length();
    }

    public CEnum asEnum() {
        return new CEnum((BtfType.Enumeration) type);
    }

    public long read(ByteBuffer data, int base) {
        int at = base + offset;
        return switch (size) {
            case Long.BYTES -> data.getLong(at);
            case Integer.BYTES -> signed ? data.getInt(at) : Integer.toUnsignedLong(data.getInt(at));
            case Short.BYTES -> signed ? data.getShort(at) : data.getChar(at);
            case Byte.BYTES -> signed ? data.get(at) : Byte.toUnsignedLong(data.get(at));
            default -> throw new IllegalArgumentException(name + " is not a number");
        };
    }

    public int readInt(ByteBuffer data, int base) {
        return (int) read(data, base);
    }

    /** The C string in this array. */
    public String readText(ByteBuffer data, int base) {
        return CStrings.read(data, base + offset, size);
    }

    /** This member's bytes, in place. */
    public ByteBuffer slice(ByteBuffer data, int base) {
        return data.slice(base + offset, size).order(LITTLE_ENDIAN);
    }

    public void write(ByteBuffer data, int base, long value) {
        switch (size) {
            case Long.BYTES -> data.putLong(base + offset, value);
            case Integer.BYTES -> data.putInt(base + offset, (int) value);
            default -> throw new IllegalArgumentException(name + " is not a number of 4 or 8 bytes");
        }
    }
}
