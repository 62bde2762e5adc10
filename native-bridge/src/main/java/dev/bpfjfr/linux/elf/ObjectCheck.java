package dev.bpfjfr.linux.elf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Validates the offsets and indexes in a BPF object. libbpf uses many of them unchecked, so a damaged file could crash
 * the JVM.
 */
public final class ObjectCheck {
    private static final int MAGIC = 0x464c457f;
    private static final int SECTION_BYTES = 64;
    private static final int SYMBOL_BYTES = 24;
    private static final int RELOCATION_BYTES = 16;
    private static final int INSTRUCTION_BYTES = 8;
    private static final int SHT_PROGBITS = 1;
    private static final int SHT_SYMTAB = 2;
    private static final int SHT_STRTAB = 3;
    private static final int SHT_NOBITS = 8;
    private static final int SHT_REL = 9;
    private static final int SHT_LLVM_FIRST = 0x6fff4c00;
    private static final int SHF_EXECINSTR = 4;
    private static final int STT_FILE = 4;
    private static final byte LOAD_64_BIT_IMMEDIATE = 0x18;

    private record Section(
            int name, int type, boolean code, long offset, long size, int link, int info, long entrySize) {}

    private final ByteBuffer elf;
    private final List<Section> sections = new ArrayList<>();

    private ObjectCheck(byte[] object) {
        elf = ByteBuffer.wrap(object).order(LITTLE_ENDIAN);
    }

    /** Returns the object's types, or null if it has none. */
    public static @Nullable Btf check(String name, byte[] object) throws BpfException {
        try {
            ObjectCheck check = new ObjectCheck(object);
            check.readSections();
            check.checkSections();
            Btf btf = ObjectBtf.parse(name, check.content(".BTF"));
            if (btf != null) {
                new BtfExtCheck(btf, check::content).check();
            }
            return btf;
        } catch (IllegalArgumentException | BtfFormatException e) {
            throw damaged(name, String.valueOf(e.getMessage()));
        } catch (IndexOutOfBoundsException e) {
            throw damaged(name, "an offset leads outside its section");
        }
    }

    private static BpfException damaged(String name, String how) {
        return new BpfException("open " + name, "it is damaged (" + how + ")", "Copy or build it again.");
    }

    private void readSections() {
        require(elf.getInt(0) == MAGIC && elf.get(4) == 2 && elf.get(5) == 1 && elf.get(6) == 1, "its header");
        require(elf.getChar(56) == 0, "its number of segments");
        require(elf.getChar(58) == SECTION_BYTES && elf.getShort(60) > 0, "the section table");
        requireInside(elf.getLong(40), (long) elf.getChar(60) * SECTION_BYTES, elf.limit(), "the section table");
        for (int i = 0; i < elf.getChar(60); i++) {
            int at = (int) elf.getLong(40) + i * SECTION_BYTES;
            Section section = new Section(
                    elf.getInt(at),
                    elf.getInt(at + 4),
                    (elf.getLong(at + 8) & SHF_EXECINSTR) != 0,
                    elf.getLong(at + 24),
                    elf.getLong(at + 32),
                    elf.getInt(at + 40),
                    elf.getInt(at + 44),
                    elf.getLong(at + 56));
            requireInside(
                    section.offset,
                    section.size,
                    section.type == SHT_NOBITS ? Integer.MAX_VALUE : elf.limit(),
                    "the place of section " + i);
            sections.add(section);
        }
    }

    private void checkSections() {
        require(sections.stream().filter(section -> section.type == SHT_SYMTAB).count() == 1, "the symbol table");
        for (Section section : sections) {
            String name = nameOf(section);
            require(hasPlausibleType(section, name), "the type of section " + name);
            require(!name.equals(".strtab") || section.type == SHT_STRTAB, "the type of .strtab");
            if (section.type == SHT_SYMTAB) {
                checkSymbols(section);
            } else if (section.type == SHT_REL) {
                checkRelocations(section);
            }
        }
    }

    /** Notes and the tables for dynamic linking have no place in a BPF object. */
    private static boolean hasPlausibleType(Section section, String name) {
        return switch (section.type) {
            case 0, SHT_PROGBITS, SHT_SYMTAB, SHT_STRTAB, SHT_REL -> true;
            case SHT_NOBITS -> name.startsWith(".bss");
            default -> (section.type & ~0xff) == SHT_LLVM_FIRST;
        };
    }

    private void checkSymbols(Section table) {
        require(nameOf(section(table.link)).equals(".strtab"), "the name of the string table");
        ByteBuffer symbols = entries(table, SYMBOL_BYTES);
        for (int at = 0; at < symbols.limit(); at += SYMBOL_BYTES) {
            String name = text(table.link, symbols.getInt(at));
            int sectionIndex = symbols.getChar(at + 6);
            if (sectionIndex != 0 && (symbols.get(at + 4) & 0xf) != STT_FILE) {
                requireInside(
                        symbols.getLong(at + 8),
                        symbols.getLong(at + 16),
                        section(sectionIndex).size,
                        "symbol " + name);
            }
        }
    }

    private void checkRelocations(Section table) {
        ByteBuffer relocations = entries(table, RELOCATION_BYTES);
        Section symbols = section(table.link);
        Section target = section(table.info);
        String what = "a relocation in " + nameOf(target);
        for (int at = 0; at < relocations.limit(); at += RELOCATION_BYTES) {
            long offset = relocations.getLong(at);
            requireInside(offset, target.code ? INSTRUCTION_BYTES : Integer.BYTES, target.size, what);
            if (target.code && bytes(target).get((int) offset) == LOAD_64_BIT_IMMEDIATE) {
                requireInside(offset, 2 * INSTRUCTION_BYTES, target.size, what);
            }
            require(symbols.type == SHT_SYMTAB, what);
            requireInside(relocations.getInt(at + 12), 1, symbols.size / SYMBOL_BYTES, what);
        }
    }

    private ByteBuffer entries(Section table, int entryBytes) {
        require(table.entrySize == entryBytes && table.size % entryBytes == 0, "the size of " + nameOf(table));
        return bytes(table);
    }

    /** Empty if there is no such section. */
    private ByteBuffer content(String name) {
        return sections.stream()
                .filter(section -> nameOf(section).equals(name))
                .findFirst()
                .map(this::bytes)
                .orElse(ByteBuffer.allocate(0));
    }

    private String nameOf(Section section) {
        return text(elf.getChar(62), section.name);
    }

    private String text(int table, int offset) {
        require(section(table).type == SHT_STRTAB, "a string table");
        ByteBuffer strings = bytes(section(table));
        require(offset >= 0 && offset < strings.limit() && strings.get(strings.limit() - 1) == 0, "a name");
        return CStrings.read(strings, offset, strings.limit() - offset);
    }

    private Section section(int index) {
        require(index > 0 && index < sections.size(), "a section's index");
        return sections.get(index);
    }

    private ByteBuffer bytes(Section section) {
        return elf.slice((int) section.offset, (int) section.size).order(LITTLE_ENDIAN);
    }

    static void requireInside(long offset, long size, long limit, String what) {
        require(offset >= 0 && size >= 0 && offset <= limit && size <= limit - offset, what);
    }

    static void require(boolean valid, String what) {
        if (!valid) {
            throw new IllegalArgumentException(what + " is impossible");
        }
    }
}
