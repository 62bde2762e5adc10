package dev.bpfjfr.linux.perfstyle;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfMap;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfRelocation;
import net.fornwall.jelf.ElfRelocationSection;
import net.fornwall.jelf.ElfSectionHeader;
import net.fornwall.jelf.ElfSymbol;

/**
 * Supports the legacy {@code maps} section, which libbpf 1.x rejects. This creates the maps, patches their file
 * descriptors into the instructions, and hides the section. libbpf can then load the object as usual.
 */
public final class LegacyMaps {
    private static final int SHF_EXECINSTR = 4;
    private static final int SHT_LLVM_ADDRSIG = 0x6fff4c03;
    private static final int RELOCATION_SIZE = 16;
    private static final byte LOAD_64_BIT_IMMEDIATE = 0x18;
    private static final int SOURCE_IS_MAP_FD = 1 << 4;

    private final ElfFile elf;
    private final ByteBuffer patched;
    private final int mapsIndex;
    private final Map<Long, BpfMap> mapsByOffset = new TreeMap<>();

    private LegacyMaps(ElfFile elf, byte[] object, int mapsIndex) {
        this.elf = elf;
        this.patched = ByteBuffer.wrap(object).order(LITTLE_ENDIAN);
        this.mapsIndex = mapsIndex;
    }

    /** Rewrites {@code object} in place if it has such a section, and returns the maps. */
    public static List<BpfMap> extract(String name, byte[] object, Resources owner) throws BpfException {
        try {
            ElfFile elf = ElfFile.from(object.clone());
            for (int i = 1; i < elf.e_shnum; i++) {
                if ("maps".equals(elf.getSection(i).header.getName())) {
                    return new LegacyMaps(elf, object, i).extract(owner);
                }
            }
            return List.of();
        } catch (ElfException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new BpfException("open " + name, "it is damaged (" + e.getMessage() + ")", "Build it again.");
        }
    }

    private List<BpfMap> extract(Resources owner) throws BpfException {
        ElfSectionHeader section = elf.getSection(mapsIndex).header;
        for (ElfSymbol symbol : elf.getSymbolTableSection().symbols) {
            if (symbol.st_shndx == mapsIndex && symbol.getType() == ElfSymbol.STT_OBJECT) {
                ByteBuffer definition = patched.slice((int) (section.sh_offset + symbol.st_value), (int)
                        Math.max(symbol.st_size, LegacyMap.MIN_DEFINITION_SIZE));
                mapsByOffset.put(
                        symbol.st_value, LegacyMap.create(symbol.getName(), definition.order(LITTLE_ENDIAN), owner));
            }
        }
        for (int i = 1; i < elf.e_shnum; i++) {
            if (elf.getSection(i) instanceof ElfRelocationSection relocations
                    && (elf.getSection(relocations.header.sh_info).header.sh_flags & SHF_EXECINSTR) != 0) {
                relocate(i, relocations);
            }
        }
        // Hides the section by changing its type: libbpf skips this type before it checks the name. The section itself
        // stays, because BTF may refer to it.
        patched.putInt(header(mapsIndex) + 4, SHT_LLVM_ADDRSIG);
        return List.copyOf(mapsByOffset.values());
    }

    /** Applies the relocations against maps, and leaves only the others in the section. */
    private void relocate(int index, ElfRelocationSection section) {
        long code = elf.getSection(section.header.sh_info).header.sh_offset;
        int kept = 0;
        for (ElfRelocation relocation : section.relocations) {
            ElfSymbol symbol = elf.getSymbolTableSection().symbols[relocation.getSymbolIndex()];
            if (symbol.st_shndx != mapsIndex) {
                int at = (int) section.header.sh_offset + kept++ * RELOCATION_SIZE;
                patched.putLong(at, relocation.r_offset).putLong(at + Long.BYTES, relocation.r_info);
                continue;
            }
            int instruction = (int) (code + relocation.r_offset);
            // A static map is referred to by the section's symbol, plus the instruction's immediate.
            BpfMap map = mapsByOffset.get(symbol.st_value + patched.getInt(instruction + 4));
            if (map == null || patched.get(instruction) != LOAD_64_BIT_IMMEDIATE) {
                throw new IllegalArgumentException("an instruction refers to the middle of a map's definition");
            }
            patched.put(instruction + 1, (byte) (patched.get(instruction + 1) | SOURCE_IS_MAP_FD))
                    .putInt(instruction + 4, map.fd());
        }
        patched.putLong(header(index) + 32, (long) kept * RELOCATION_SIZE);
    }

    private int header(int section) {
        return (int) elf.e_shoff + section * elf.e_shentsize;
    }
}
