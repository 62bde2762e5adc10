package dev.bpfjfr.linux.bpf;

import java.nio.ByteBuffer;
import java.util.HexFormat;

/** A program's tag: eight bytes of a hash of its instructions. */
public final class Tags {
    private Tags() {}

    /** In hexadecimal, as bpftool and kallsyms print it. */
    public static String read(ByteBuffer littleEndian, int offset) {
        return HexFormat.of().toHexDigits(Long.reverseBytes(littleEndian.getLong(offset)));
    }
}
