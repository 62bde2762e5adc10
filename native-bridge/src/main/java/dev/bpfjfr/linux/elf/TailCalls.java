package dev.bpfjfr.linux.elf;

import java.util.Arrays;
import java.util.Set;
import java.util.stream.Collectors;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfRelocationSection;
import net.fornwall.jelf.ElfSymbol;

/** Finds an object's tail call targets: the programs in the initializers of its program arrays. */
public final class TailCalls {
    private TailCalls() {}

    /** Call this only for an object that libbpf has accepted: it does no validation. */
    public static Set<String> targets(byte[] object) {
        ElfFile elf = ElfFile.from(object);
        if (!(elf.firstSectionByName(".rel.maps") instanceof ElfRelocationSection initialisers)) {
            return Set.of();
        }
        return Arrays.stream(initialisers.relocations)
                .map(relocation -> elf.getSymbolTableSection().symbols[relocation.getSymbolIndex()])
                .filter(symbol -> symbol.getType() == ElfSymbol.STT_FUNC)
                .map(ElfSymbol::getName)
                .collect(Collectors.toSet());
    }
}
