package dev.bpfjfr.linux.proc;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.Architecture;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;

/** The names of this architecture's system calls, and what a sleep in each means. */
public final class SyscallTable {
    /** @param traits those of {@code enum syscall_trait}, in lower case */
    public record Entry(String name, Set<String> traits) {}

    private SyscallTable() {}

    /** By number. */
    public static Map<Integer, Entry> read() {
        Map<Integer, Entry> entries = new HashMap<>();
        int column = Architecture.current() == Architecture.X86_64 ? 1 : 2;
        try (InputStream in = requireNonNull(SyscallTable.class.getResourceAsStream("syscalls.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                List<String> words = List.of(line.replace(',', ' ').split(" ", -1));
                if (words.size() > 2
                        && !words.get(0).equals("#")
                        && !words.get(column).equals("-")) {
                    entries.put(
                            Integer.valueOf(words.get(column)),
                            new Entry(words.get(0), Set.copyOf(words.subList(3, words.size()))));
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return entries;
    }
}
