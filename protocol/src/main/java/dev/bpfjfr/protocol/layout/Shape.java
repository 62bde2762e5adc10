package dev.bpfjfr.protocol.layout;

import dev.bpfjfr.protocol.WireTag;
import java.util.List;
import java.util.Map;

/** How a value is stored. Everything is little-endian. */
public sealed interface Shape {
    Int S32 = new Int(32, true);
    Int S64 = new Int(64, true);
    Int U64 = new Int(64, false);

    /** The room that the value takes in the fixed part of a record. */
    int bits();

    @WireTag('I')
    record Int(int bits, boolean signed) implements Shape {
        public Int {
            require(bits > 0 && bits <= 128, "an integer of " + bits + " bits");
        }
    }

    @WireTag('B')
    record Bool(int bits) implements Shape {
        public Bool {
            require(bits > 0 && bits <= 64, "a bool of " + bits + " bits");
        }
    }

    @WireTag('F')
    record Real(int bits) implements Shape {
        public Real {
            require(bits == 32 || bits == 64, "a floating-point number of " + bits + " bits");
        }
    }

    @WireTag('E')
    record Enumeration(Int storage, Map<Long, String> names) implements Shape {
        public Enumeration {
            require(storage.bits() <= 64, "an enum of " + storage.bits() + " bits");
        }

        @Override
        public int bits() {
            return storage.bits();
        }
    }

    /** UTF-8 that ends at a NUL or after {@code length} bytes. Length 0 means up to the end of the record. */
    @WireTag('C')
    record Chars(int length) implements Shape {
        public Chars {
            require(length >= 0 && length <= Layout.MAX_BYTES, "text of " + length + " bytes");
        }

        @Override
        public int bits() {
            return length * Byte.SIZE;
        }
    }

    /** Length 0 means as many elements as the record holds. */
    @WireTag('A')
    record Array(Shape element, int length) implements Shape {
        public Array {
            require(element.bits() > 0 && element.bits() % Byte.SIZE == 0, "an array of empty elements");
            require(
                    length >= 0 && (long) length * element.bits() / Byte.SIZE <= Layout.MAX_BYTES,
                    "an array of more than " + Layout.MAX_BYTES + " bytes");
        }

        @Override
        public int bits() {
            return length * element.bits();
        }
    }

    @WireTag('S')
    record Struct(int bits, List<Member> members) implements Shape {}

    record Member(String name, int bitOffset, Shape shape) {
        public Member {
            Layout.checkPlace(name, bitOffset, shape);
        }
    }

    /** Bytes of no known meaning, up to the end of the record. */
    @WireTag('O')
    record Opaque() implements Shape {
        @Override
        public int bits() {
            return 0;
        }
    }

    /** A 32-bit offset from the record's start and a 32-bit length of UTF-8. A negative length means absent. */
    @WireTag('T')
    record Text() implements Shape {
        @Override
        public int bits() {
            return 64;
        }
    }

    /** The id of a copy of a stack, which the JVM has been sent before the record, or 0. */
    @WireTag('J')
    record JavaStack() implements Shape {
        @Override
        public int bits() {
            return 64;
        }
    }

    /** A value elsewhere in the record, found by a 16-bit offset and a 16-bit length, as tracepoints keep strings. */
    @WireTag('L')
    record Located(Shape content, boolean fromMember) implements Shape {
        public Located {
            require(content.bits() == 0, "a located value of fixed size");
        }

        @Override
        public int bits() {
            return 32;
        }
    }

    /** Text that is the same in every record, and so takes no room in them. */
    @WireTag('K')
    record Constant(String text) implements Shape {
        @Override
        public int bits() {
            return 0;
        }
    }

    private static void require(boolean supported, String what) {
        if (!supported) {
            throw new IllegalArgumentException(what + " is not supported");
        }
    }
}
