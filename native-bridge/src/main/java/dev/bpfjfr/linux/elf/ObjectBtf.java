package dev.bpfjfr.linux.elf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;

/** Takes the types out of an object that is not going to be loaded. */
public final class ObjectBtf {
    private ObjectBtf() {}

    public static Btf read(String name, byte[] object) throws BpfException {
        try {
            return Btf.parse(Binary.content(ElfFile.from(object).firstSectionByName(".BTF")));
        } catch (ElfException | BtfFormatException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new BpfException("read the types of " + name, String.valueOf(e.getMessage()), "Compile it with -g.");
        }
    }
}
