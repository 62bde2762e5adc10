package dev.bpfjfr.linux.elf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import java.nio.ByteBuffer;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;
import org.jspecify.annotations.Nullable;

/** Reads the types of an object without libbpf. */
public final class ObjectBtf {
    private ObjectBtf() {}

    public static Btf read(String name, byte[] object) throws BpfException {
        Btf btf = readIfPresent(name, object);
        if (btf == null) {
            throw new BpfException("read the types of " + name, "it has no BTF", "Compile it with -g.");
        }
        return btf;
    }

    /** Throws if the BTF is there but damaged. */
    public static @Nullable Btf readIfPresent(String name, byte[] object) throws BpfException {
        try {
            ByteBuffer section = Binary.content(ElfFile.from(object).firstSectionByName(".BTF"));
            Btf btf = section.hasRemaining() ? Btf.parse(section) : null;
            if (btf != null) {
                btf.validate();
            }
            return btf;
        } catch (ElfException | BtfFormatException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new BpfException(
                    "read the types of " + name,
                    "they are damaged (" + e.getMessage() + ")",
                    "Copy or build it again.");
        }
    }
}
