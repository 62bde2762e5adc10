package dev.bpfjfr.linux.elf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Reads the types of an object without libbpf. */
public final class ObjectBtf {
    /** The kernel's {@code BTF_MAX_SIZE}. */
    private static final int MAX_BYTES = 16 << 20;

    private ObjectBtf() {}

    public static Btf read(String name, byte[] object) throws BpfException {
        Btf btf = ObjectCheck.check(name, object);
        if (btf == null) {
            throw new BpfException("read the types of " + name, "it has no BTF", "Compile it with -g.");
        }
        return btf;
    }

    /** Null for an empty section. Throws if it is damaged. */
    static @Nullable Btf parse(String name, ByteBuffer section) throws BpfException {
        String action = "read the types of " + name;
        if (section.limit() > MAX_BYTES) {
            throw new BpfException(action, "its BTF is larger than 16 MiB", "Mention fewer of the kernel's types.");
        } else if (!section.hasRemaining()) {
            return null;
        }
        try {
            // A copy, as the object may be patched later.
            Btf btf =
                    Btf.parse(ByteBuffer.allocate(section.limit()).put(section).flip());
            btf.validate();
            return btf;
        } catch (BtfFormatException e) {
            throw new BpfException(action, "they are damaged (" + e.getMessage() + ")", "Copy or build it again.");
        }
    }
}
