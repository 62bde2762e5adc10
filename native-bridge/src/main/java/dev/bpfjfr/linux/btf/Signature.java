package dev.bpfjfr.linux.btf;

import java.util.Collections;
import java.util.List;

/** How to read a probe's arguments and result out of 64-bit registers, whose unused bits can hold anything. */
public record Signature(List<Width> arguments, Width result) {
    /** 0 bits means that there is no such value. */
    public record Width(int bits, boolean signed) {
        public static final Width NONE = new Width(0, false);
        public static final Width REGISTER = new Width(Long.SIZE, true);
    }

    public static final int MAX_ARGUMENTS = 6;
    public static final Signature NONE = new Signature(List.of(), Width.NONE);
    public static final Signature UNKNOWN =
            new Signature(Collections.nCopies(MAX_ARGUMENTS, Width.REGISTER), Width.REGISTER);

    public Signature atEntry() {
        return new Signature(arguments, Width.NONE);
    }

    public Signature atReturn() {
        return new Signature(List.of(), result);
    }

    static Signature of(Btf btf, BtfType.Prototype prototype, int firstParameter) {
        List<Width> arguments = prototype.parameters().stream()
                .skip(firstParameter)
                .map(parameter -> width(btf, parameter.type()))
                // After a large struct or a variadic "...", it is not known which register holds which argument.
                .takeWhile(width -> width.bits() > 0)
                .limit(MAX_ARGUMENTS)
                .toList();
        return new Signature(arguments, width(btf, prototype.returnType()));
    }

    private static Width width(Btf btf, int id) {
        BtfType type = btf.resolve(id);
        if (type instanceof BtfType.Nothing || btf.sizeOf(id) > Long.BYTES) {
            return Width.NONE;
        }
        boolean signed = type instanceof BtfType.Int integer
                ? integer.signed()
                : type instanceof BtfType.Enumeration choice && choice.signed();
        return new Width(btf.sizeOf(id) * Byte.SIZE, signed);
    }
}
