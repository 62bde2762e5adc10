package dev.bpfjfr.linux.btf;

/** The bytes are not valid BTF. Types are decoded on demand, so any use of a {@link Btf} can throw this. */
public final class BtfFormatException extends RuntimeException {
    public BtfFormatException(String problem) {
        super(problem);
    }
}
