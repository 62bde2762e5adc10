package dev.bpfjfr.linux.btf;

import dev.bpfjfr.linux.btf.BtfType.Alias;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.IntStream;

/** The encoding of one {@code struct btf_type} and the data that trails it, as in {@code linux/btf.h}. */
final class TypeDecoder {
    private static final int HEADER = 12;

    /** The {@code BTF_KIND_*} values, in numeric order from 1. */
    private enum Kind {
        INT(4, 0),
        PTR(0, 0),
        ARRAY(12, 0),
        STRUCT(0, 12),
        UNION(0, 12),
        ENUM(0, 8),
        FWD(0, 0),
        TYPEDEF(0, 0),
        VOLATILE(0, 0),
        CONST(0, 0),
        RESTRICT(0, 0),
        FUNC(0, 0),
        FUNC_PROTO(0, 8),
        VAR(4, 0),
        DATASEC(0, 12),
        FLOAT(0, 0),
        DECL_TAG(4, 0),
        TYPE_TAG(0, 0),
        ENUM64(0, 12);

        final int trailer;
        final int itemSize;

        Kind(int trailer, int itemSize) {
            this.trailer = trailer;
            this.itemSize = itemSize;
        }
    }

    private static final Kind[] KINDS = Kind.values();

    private final ByteBuffer types;
    private final IntFunction<String> strings;
    private final int info;
    private final int trailer;

    private TypeDecoder(ByteBuffer types, int offset, IntFunction<String> strings) {
        this.types = types;
        this.strings = strings;
        this.info = types.getInt(offset + 4);
        this.trailer = offset + HEADER;
    }

    /** The length of the entry at {@code offset}, checked to lie inside the section. */
    static int length(ByteBuffer types, int offset) {
        int left = types.limit() - offset;
        if (left >= HEADER) {
            int info = types.getInt(offset + 4);
            int length = HEADER + kind(info).trailer + kind(info).itemSize * itemCount(info);
            if (length <= left) {
                return length;
            }
        }
        throw new BtfFormatException("its last type is cut short");
    }

    static BtfType decode(ByteBuffer types, int offset, IntFunction<String> strings) {
        return new TypeDecoder(types, offset, strings)
                .decode(strings.apply(types.getInt(offset)), types.getInt(offset + 8));
    }

    /** The ids of the types that an entry refers to. */
    static IntStream references(ByteBuffer types, int offset) {
        int info = types.getInt(offset + 4);
        int trailer = offset + HEADER;
        IntStream items = IntStream.range(0, itemCount(info)).map(i -> trailer + i * kind(info).itemSize);
        IntStream places = switch (kind(info)) {
            case INT, FLOAT, ENUM, ENUM64, FWD -> IntStream.empty();
            case ARRAY -> IntStream.of(trailer, trailer + 4);
            case STRUCT, UNION -> items.map(item -> item + 4);
            case DATASEC -> items;
            case FUNC_PROTO -> IntStream.concat(IntStream.of(offset + 8), items.map(item -> item + 4));
            case PTR, TYPEDEF, VOLATILE, CONST, RESTRICT, FUNC, VAR, DECL_TAG, TYPE_TAG -> IntStream.of(offset + 8);
        };
        return places.map(types::getInt);
    }

    private BtfType decode(String name, int sizeOrType) {
        Kind kind = kind(info);
        return switch (kind) {
            case INT -> integer(name, sizeOrType, types.getInt(trailer));
            case FLOAT -> new BtfType.Real(name, sizeOrType);
            case PTR -> new BtfType.Pointer(name, sizeOrType);
            case ARRAY -> new BtfType.Array(name, types.getInt(trailer), types.getInt(trailer + 8));
            case STRUCT, UNION -> new BtfType.Struct(name, kind == Kind.UNION, sizeOrType, items(this::member));
            case ENUM, ENUM64 -> new BtfType.Enumeration(name, sizeOrType, kindFlag(), items(this::constant));
            case FWD -> new BtfType.Forward(name, kindFlag());
            case TYPEDEF, VOLATILE, CONST, RESTRICT, TYPE_TAG ->
                new Alias(name, Alias.Kind.valueOf(kind.name()), sizeOrType);
            case FUNC -> new BtfType.Func(name, sizeOrType);
            case FUNC_PROTO ->
                new BtfType.Prototype(
                        name, sizeOrType, items(at -> new BtfType.Parameter(nameAt(at), types.getInt(at + 4))));
            case VAR -> new BtfType.Variable(name, sizeOrType);
            case DATASEC -> new BtfType.Section(name, sizeOrType, items(this::placement));
            case DECL_TAG -> new BtfType.DeclarationTag(name, sizeOrType, types.getInt(trailer));
        };
    }

    private static BtfType integer(String name, int size, int encoding) {
        boolean signed = (encoding & 1 << 24) != 0;
        boolean bool = (encoding & 4 << 24) != 0;
        return new BtfType.Int(name, size, encoding >>> 16 & 0xff, encoding & 0xff, signed, bool);
    }

    private BtfType.Member member(int at) {
        int position = types.getInt(at + 8);
        return kindFlag()
                ? new BtfType.Member(nameAt(at), types.getInt(at + 4), position & 0xffffff, position >>> 24)
                : new BtfType.Member(nameAt(at), types.getInt(at + 4), position, 0);
    }

    private BtfType.Constant constant(int at) {
        int low = types.getInt(at + 4);
        long narrow = kindFlag() ? low : Integer.toUnsignedLong(low);
        return new BtfType.Constant(nameAt(at), kind(info) == Kind.ENUM64 ? types.getLong(at + 4) : narrow);
    }

    private BtfType.Placement placement(int at) {
        return new BtfType.Placement(types.getInt(at), types.getInt(at + 4), types.getInt(at + 8));
    }

    private <T> List<T> items(IntFunction<T> item) {
        int itemSize = kind(info).itemSize;
        return IntStream.range(0, itemCount(info))
                .mapToObj(i -> item.apply(trailer + i * itemSize))
                .toList();
    }

    private String nameAt(int at) {
        return strings.apply(types.getInt(at));
    }

    private boolean kindFlag() {
        return info < 0;
    }

    private static int itemCount(int info) {
        return info & 0xffffff;
    }

    private static Kind kind(int info) {
        int number = info >>> 24 & 0x7f;
        if (number < 1 || number > KINDS.length) {
            throw new BtfFormatException("it has a type of the unknown kind " + number);
        }
        return KINDS[number - 1];
    }
}
