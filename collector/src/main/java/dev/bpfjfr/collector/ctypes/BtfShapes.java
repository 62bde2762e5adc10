package dev.bpfjfr.collector.ctypes;

import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.btf.BtfType;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Names;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.layout.Unit;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.function.LongPredicate;
import java.util.stream.IntStream;

/**
 * Translates BTF types into shapes and fields. Throws {@link IllegalArgumentException} for a type that no event can
 * hold, and {@link BtfFormatException} for damaged BTF.
 */
public final class BtfShapes {
    /** Unions of unions can describe billions of members in a few bytes of BTF. */
    private static final int MAX_MEMBERS = 10_000;

    /** From {@code bpfjfr.h}. */
    private static final String STACK_TYPE = "bpfjfr_stack_t";

    private final Btf btf;
    private int members;

    public BtfShapes(Btf btf) {
        this.btf = btf;
    }

    /** The id of the struct or union with this tag or typedef name. */
    public OptionalInt findStruct(String name) {
        return btf.find(name)
                .filter(id -> btf.resolve(id) instanceof BtfType.Struct)
                .findFirst();
    }

    public List<String> structNames() {
        return IntStream.range(1, btf.count())
                .filter(id -> btf.resolve(id) instanceof BtfType.Struct)
                .mapToObj(id -> btf.type(id).name())
                .filter(name -> !name.isEmpty())
                .distinct()
                .toList();
    }

    /** One field for each member of a struct, with nested structs flattened. Labels are the paths as in C. */
    public List<Field> fields(int struct) {
        members = 0;
        List<Field> fields = new ArrayList<>();
        flatten((BtfType.Struct) btf.resolve(struct), "", 0, 0, fields);
        return fields;
    }

    private void flatten(BtfType.Struct struct, String prefix, int base, int depth, List<Field> fields) {
        for (BtfType.Member member : struct.members()) {
            count(depth);
            BtfType type = btf.resolve(member.type());
            String path = prefix + member.name();
            if (type instanceof BtfType.Struct nested) {
                flatten(
                        nested,
                        member.name().isEmpty() ? prefix : path + ".",
                        base + member.bitOffset(),
                        depth + 1,
                        fields);
            } else if (btf.type(member.type()).name().equals(STACK_TYPE) && member.bitfieldSize() == 0) {
                fields.add(new Field(
                        Names.field(path),
                        path,
                        "The C member " + path,
                        base + offset(member),
                        new Shape.JavaStack(),
                        Unit.NONE));
            } else if (!member.name().isEmpty() && !isMarker(struct, member)) {
                fields.add(new Field(
                        Names.field(path),
                        path,
                        "The C member " + path,
                        base + offset(member),
                        shape(member.type(), member.bitfieldSize(), depth + 1),
                        type instanceof BtfType.Pointer ? Unit.ADDRESS : Unit.NONE));
            }
        }
    }

    /** An empty array that other members follow marks a place; only a final one stands for the rest of the record. */
    private boolean isMarker(BtfType.Struct struct, BtfType.Member member) {
        return btf.sizeOf(member.type()) == 0
                && !struct.union()
                && !member.equals(struct.members().get(struct.members().size() - 1));
    }

    public Shape shape(int type) {
        members = 0;
        return shape(type, 0, 0);
    }

    private Shape shape(int id, int bitfieldSize, int depth) {
        count(depth);
        BtfType type = btf.resolve(id);
        if (type instanceof BtfType.Int integer) {
            int bits = bitfieldSize != 0 ? bitfieldSize : integer.bits();
            return integer.bool() ? new Shape.Bool(bits) : new Shape.Int(bits, integer.signed());
        } else if (type instanceof BtfType.Enumeration enumeration) {
            return enumeration(enumeration, bitfieldSize != 0 ? bitfieldSize : enumeration.size() * Byte.SIZE);
        } else if (type instanceof BtfType.Pointer) {
            return Shape.U64;
        } else if (type instanceof BtfType.Real real) {
            return new Shape.Real(real.size() * Byte.SIZE);
        } else if (type instanceof BtfType.Array array) {
            return btf.resolve(array.element()).name().equals("char")
                    ? new Shape.Chars(array.length())
                    : new Shape.Array(shape(array.element(), 0, depth + 1), array.length());
        } else if (type instanceof BtfType.Struct struct) {
            return new Shape.Struct(struct.size() * Byte.SIZE, members(struct, 0, depth));
        }
        throw new IllegalArgumentException("'" + type.name() + "' is not a type that holds data");
    }

    private List<Shape.Member> members(BtfType.Struct struct, int base, int depth) {
        List<Shape.Member> shapes = new ArrayList<>();
        for (BtfType.Member member : struct.members()) {
            count(depth);
            if (member.name().isEmpty() && btf.resolve(member.type()) instanceof BtfType.Struct anonymous) {
                shapes.addAll(members(anonymous, base + member.bitOffset(), depth + 1));
            } else if (!member.name().isEmpty() && btf.sizeOf(member.type()) > 0) {
                Shape shape = shape(member.type(), member.bitfieldSize(), depth + 1);
                shapes.add(new Shape.Member(member.name(), base + offset(member), shape));
            }
        }
        return shapes;
    }

    /** Older BTF puts a bitfield's offset in its integer type. */
    private int offset(BtfType.Member member) {
        return member.bitOffset()
                + (btf.resolve(member.type()) instanceof BtfType.Int integer ? integer.bitOffset() : 0);
    }

    /**
     * Before version 15, clang calls every enum unsigned, so a constant just under 2^32 may be a negative one. It is,
     * in an enum of fewer than 4 bytes. In one of 4 it is taken to be, unless it is only the usual all-ones marker.
     */
    private static Shape enumeration(BtfType.Enumeration type, int bits) {
        LongPredicate looksNegative = value -> !type.signed() && type.size() <= Integer.BYTES && value >>> 16 == 0xffff;
        boolean unmarked = type.constants().stream()
                .mapToLong(BtfType.Constant::value)
                .anyMatch(looksNegative.and(value -> type.size() < Integer.BYTES || (int) value != -1));
        Map<Long, String> names = new HashMap<>();
        for (BtfType.Constant constant : type.constants()) {
            names.putIfAbsent(unmarked ? (int) constant.value() : constant.value(), constant.name());
        }
        return new Shape.Enumeration(new Shape.Int(bits, type.signed() || unmarked), names);
    }

    private void count(int depth) {
        Btf.checkDepth(depth);
        if (++members > MAX_MEMBERS) {
            throw new IllegalArgumentException("it has more than " + MAX_MEMBERS + " nested members");
        }
    }
}
