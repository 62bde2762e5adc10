package dev.bpfjfr.jfr.hotspot.unwind;

import java.nio.ByteBuffer;
import java.util.Map;

/**
 * HotSpot's description of its own structures. What it lacks throws {@link UnsupportedOperationException}.
 *
 * @param members by {@code Type.member}
 */
public record VmTypes(Map<String, Member> members, Map<String, Integer> sizes, Map<String, Integer> constants) {
    /** @param place an offset, or the address of a static member */
    public record Member(long place, int bytes, boolean signed) {
        /** From a copy of the struct that begins at an index. */
        long in(ByteBuffer struct, int start) {
            int at = start + (int) place;
            return switch (bytes) {
                case Byte.BYTES -> signed ? struct.get(at) : Byte.toUnsignedLong(struct.get(at));
                case Short.BYTES -> signed ? struct.getShort(at) : struct.getChar(at);
                case Integer.BYTES -> struct.getInt(at);
                default -> struct.getLong(at);
            };
        }

        long in(ByteBuffer struct) {
            return in(struct, 0);
        }

        /** Of the struct at an address, which is 0 for a static member. */
        public long of(Memory memory, long struct) throws Refusal {
            return in(memory.read(struct + place, bytes), (int) -place);
        }
    }

    public boolean has(String member) {
        return members.containsKey(member);
    }

    /** The first of these that exists. Members move and are renamed from one release to the next. */
    public Member member(String... names) {
        for (String name : names) {
            Member found = members.get(name);
            if (found != null) {
                return found;
            }
        }
        throw missing(names[0]);
    }

    public long place(String... names) {
        return member(names).place;
    }

    public int size(String type) {
        Integer size = sizes.get(type);
        if (size == null) {
            throw missing(type);
        }
        return size;
    }

    public int constant(String name) {
        Integer value = constants.get(name);
        if (value == null) {
            throw missing(name);
        }
        return value;
    }

    /** From JDK 20 on, HotSpot keeps the byte 0 out of its compressed numbers. It regrouped these flags in JDK 21. */
    boolean excludesZeroBytes() {
        return has("ConstMethod._flags._flags");
    }

    private static UnsupportedOperationException missing(String name) {
        return new UnsupportedOperationException("this JVM does not export " + name);
    }
}
