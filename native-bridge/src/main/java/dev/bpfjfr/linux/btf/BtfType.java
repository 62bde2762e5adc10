package dev.bpfjfr.linux.btf;

import java.util.List;

/** One entry of a BTF type section. Types refer to each other by id; an anonymous type's name is empty. */
public sealed interface BtfType {
    String name();

    /** {@code void}, which is always type 0. */
    record Nothing() implements BtfType {
        @Override
        public String name() {
            return "void";
        }
    }

    record Int(String name, int size, int bitOffset, int bits, boolean signed, boolean bool) implements BtfType {}

    record Real(String name, int size) implements BtfType {}

    record Pointer(String name, int target) implements BtfType {}

    record Array(String name, int element, int length) implements BtfType {}

    record Struct(String name, boolean union, int size, List<Member> members) implements BtfType {}

    /** {@code bitfieldSize} is 0 for an ordinary member. */
    record Member(String name, int type, int bitOffset, int bitfieldSize) {}

    record Enumeration(String name, int size, boolean signed, List<Constant> constants) implements BtfType {}

    record Constant(String name, long value) {}

    record Forward(String name, boolean union) implements BtfType {}

    /** A typedef, or a qualifier or type tag: another name for {@code target}. */
    record Alias(String name, Kind kind, int target) implements BtfType {
        public enum Kind {
            TYPEDEF,
            VOLATILE,
            CONST,
            RESTRICT,
            TYPE_TAG
        }
    }

    record Func(String name, int prototype) implements BtfType {}

    record Prototype(String name, int returnType, List<Parameter> parameters) implements BtfType {}

    record Parameter(String name, int type) {}

    record Variable(String name, int type) implements BtfType {}

    record Section(String name, int size, List<Placement> variables) implements BtfType {}

    record Placement(int variable, int offset, int size) {}

    record DeclarationTag(String name, int target, int component) implements BtfType {}
}
