package dev.bpfjfr.linux.elf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import net.fornwall.jelf.ElfException;
import net.fornwall.jelf.ElfFile;
import net.fornwall.jelf.ElfSection;
import net.fornwall.jelf.ElfSegment;
import net.fornwall.jelf.ElfSymbol;
import net.fornwall.jelf.ElfSymbolTableSection;
import org.jspecify.annotations.Nullable;

/**
 * What probes need to know of a program or shared library.
 *
 * @param functions each function's offset in the file
 * @param indirect GNU IFUNC symbols, whose code runs only once, during dynamic linking, to choose an implementation
 * @param ambiguous names of several static functions and of no exported one
 * @param names of all symbols, imported ones included, and of all sections
 * @param usdtProbes as {@code PROVIDER:NAME}
 */
public record Binary(
        Path path,
        Map<String, Long> functions,
        Set<String> indirect,
        Set<String> ambiguous,
        Set<String> names,
        Set<String> usdtProbes) {
    private static final int STT_GNU_IFUNC = 10;
    private static final int VERSION_HIDDEN = 0x8000;

    public static Binary read(Path path) throws BpfException {
        return read(path, path);
    }

    /** @param file the path to open, which may differ from the {@code path} that messages show */
    public static Binary read(Path path, Path file) throws BpfException {
        try (FileChannel channel = FileChannel.open(file)) {
            ElfFile elf = ElfFile.from(channel.map(FileChannel.MapMode.READ_ONLY, 0, channel.size()));
            Binary binary = new Binary(
                    path, new TreeMap<>(), new HashSet<>(), new HashSet<>(), new HashSet<>(), new TreeSet<>());
            for (int i = 1; i < elf.e_shnum; i++) {
                binary.names.add(Objects.toString(elf.getSection(i).header.getName(), ""));
            }
            binary.addSymbols(elf, elf.getDynamicSymbolTableSection(), content(elf.firstSectionByName(".gnu.version")));
            binary.addSymbols(elf, elf.getSymbolTableSection(), content(null));
            binary.addUsdtProbes(content(elf.firstSectionByName(".note.stapsdt")));
            return binary;
        } catch (IOException | ElfException | IndexOutOfBoundsException | IllegalArgumentException e) {
            throw new BpfException(
                    "read the symbols of " + path,
                    String.valueOf(e.getMessage()),
                    "Name a readable ELF program or library.");
        }
    }

    private void addSymbols(ElfFile elf, @Nullable ElfSymbolTableSection table, ByteBuffer versions) {
        List<ElfSegment> segments = elf.segmentsOfType(ElfSegment.PT_LOAD);
        // The dynamic symbol table is read first, so any functions known by now are the exported ones.
        Set<String> exported = Set.copyOf(functions.keySet());
        for (int i = 0; table != null && i < table.symbols.length; i++) {
            ElfSymbol symbol = table.symbols[i];
            String name = Objects.toString(symbol.getName(), "");
            // A hidden symbol version is kept for compatibility: only programs linked against an older library call it.
            boolean current = 2 * i >= versions.limit() || (versions.getChar(2 * i) & VERSION_HIDDEN) == 0;
            names.add(name);
            if (symbol.st_shndx == 0 || !current || name.contains("@")) {
                continue;
            } else if (symbol.getType() == STT_GNU_IFUNC) {
                indirect.add(name);
            }
            for (ElfSegment segment : segments) {
                long inSegment = symbol.st_value - segment.p_vaddr;
                if (symbol.getType() == ElfSymbol.STT_FUNC && inSegment >= 0 && inSegment < segment.p_filesz) {
                    Long earlier = functions.putIfAbsent(name, segment.p_offset + inSegment);
                    if (earlier != null && earlier != segment.p_offset + inSegment && !exported.contains(name)) {
                        ambiguous.add(name);
                    }
                }
            }
        }
    }

    /** Each note is two sizes, a type, the owner's name, three addresses, and then the provider and the name. */
    private void addUsdtProbes(ByteBuffer notes) {
        int at = 0;
        while (at < notes.limit()) {
            int description = at + 12 + ((notes.getChar(at) + 3) & ~3);
            int end = description + notes.getChar(at + 4);
            String provider = CStrings.read(notes, description + 24, end - description - 24);
            int name = description + 25 + provider.length();
            usdtProbes.add(provider + ":" + CStrings.read(notes, name, end - name));
            at = (end + 3) & ~3;
        }
    }

    static ByteBuffer content(@Nullable ElfSection section) {
        return ByteBuffer.wrap(section == null ? new byte[0] : section.getData())
                .order(LITTLE_ENDIAN);
    }
}
