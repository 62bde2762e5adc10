package dev.bpfjfr.linux.btf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.CStrings;
import java.nio.ByteBuffer;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/** A BTF blob. Parsing only finds where each type starts, so even the kernel's own is cheap to open. */
public final class Btf {
    private static final short MAGIC = (short) 0xeb9f;
    private static final int MIN_HEADER = 24;
    private static final int MAX_DEPTH = 32;

    private final ByteBuffer types;
    private final ByteBuffer strings;
    private final int[] offsets;

    private Btf(ByteBuffer types, ByteBuffer strings) {
        this.types = types;
        this.strings = strings;
        IntStream.Builder starts = IntStream.builder().add(-1);
        for (int offset = 0; offset < types.limit(); offset += TypeDecoder.length(types, offset)) {
            starts.add(offset);
        }
        offsets = starts.build().toArray();
    }

    public static Btf parse(byte[] raw) {
        return parse(ByteBuffer.wrap(raw));
    }

    public static Btf parse(ByteBuffer raw) {
        ByteBuffer blob = raw.slice().order(LITTLE_ENDIAN);
        if (blob.limit() < MIN_HEADER || blob.getShort(0) != MAGIC) {
            throw new BtfFormatException("it has no little-endian BTF header");
        }
        return new Btf(section(blob, 8), section(blob, 16));
    }

    private static ByteBuffer section(ByteBuffer blob, int field) {
        long start = Integer.toUnsignedLong(blob.getInt(4)) + Integer.toUnsignedLong(blob.getInt(field));
        long length = Integer.toUnsignedLong(blob.getInt(field + 4));
        if (start + length > blob.limit()) {
            throw new BtfFormatException("it is truncated");
        }
        return blob.slice((int) start, (int) length).order(LITTLE_ENDIAN);
    }

    /** Checks every name and every reference to a type. libbpf trusts them, and crashes on a bad one. */
    public void validate() {
        for (int id = 1; id < count(); id++) {
            BtfType type = type(id);
            TypeDecoder.references(types, offsets[id]).forEach(this::resolve);
            if (type instanceof BtfType.Array) {
                sizeOf(id);
            }
        }
    }

    /** The number of types, void included. Valid ids are from 0 to one less than this. */
    public int count() {
        return offsets.length;
    }

    public BtfType type(int id) {
        if (id < 0 || id >= offsets.length) {
            throw new BtfFormatException("type " + Integer.toUnsignedString(id) + " does not exist");
        }
        return id == 0 ? new BtfType.Nothing() : TypeDecoder.decode(types, offsets[id], this::string);
    }

    /** The type behind any typedefs and qualifiers. */
    public BtfType resolve(int id) {
        BtfType type = type(id);
        for (int depth = 0; type instanceof BtfType.Alias alias; depth++) {
            checkDepth(depth);
            type = type(alias.target());
        }
        return type;
    }

    public int sizeOf(int id) {
        long count = 1;
        BtfType type = resolve(id);
        for (int depth = 0; type instanceof BtfType.Array array; depth++) {
            checkDepth(depth);
            count = checkSize(count * Integer.toUnsignedLong(array.length()));
            type = resolve(array.element());
        }
        return checkSize(count * Integer.toUnsignedLong(sizeOfElement(type)));
    }

    private static int sizeOfElement(BtfType type) {
        if (type instanceof BtfType.Int integer) {
            return integer.size();
        } else if (type instanceof BtfType.Real real) {
            return real.size();
        } else if (type instanceof BtfType.Struct struct) {
            return struct.size();
        } else if (type instanceof BtfType.Enumeration enumeration) {
            return enumeration.size();
        } else if (type instanceof BtfType.Pointer) {
            return Long.BYTES;
        }
        throw new BtfFormatException("'" + type.name() + "' has no size");
    }

    /** The ids of the types called {@code name}, of any kind. */
    public IntStream find(String name) {
        ByteBuffer wanted = ByteBuffer.wrap((name + '\0').getBytes(UTF_8));
        return IntStream.range(1, offsets.length).filter(id -> {
            int start = types.getInt(offsets[id]);
            return start >= 0
                    && start <= strings.limit() - wanted.limit()
                    && strings.get(start) == wanted.get(0)
                    && strings.slice(start, wanted.limit()).equals(wanted);
        });
    }

    public <T extends BtfType> Stream<T> all(Class<T> kind) {
        return IntStream.range(1, offsets.length)
                .mapToObj(this::type)
                .filter(kind::isInstance)
                .map(kind::cast);
    }

    public String string(int offset) {
        if (offset < 0 || offset >= strings.limit()) {
            throw new BtfFormatException("a name lies outside the string section");
        }
        return CStrings.read(strings, offset, strings.limit() - offset);
    }

    /** Limits the depth of a walk through nested types, which in malformed BTF can form a cycle. */
    public static void checkDepth(int depth) {
        if (depth > MAX_DEPTH) {
            throw new BtfFormatException("types are nested more than " + MAX_DEPTH + " deep");
        }
    }

    private static int checkSize(long size) {
        if (size < 0 || size > Integer.MAX_VALUE) {
            throw new BtfFormatException("a type is larger than 2 GiB");
        }
        return (int) size;
    }
}
