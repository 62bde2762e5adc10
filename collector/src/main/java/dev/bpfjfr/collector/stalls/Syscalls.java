package dev.bpfjfr.collector.stalls;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.Architecture;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Locale;
import org.jspecify.annotations.Nullable;

/** The names of this architecture's system calls, and what the stall programs need to know of each. */
final class Syscalls {
    private final @Nullable String[] names;
    private final byte[] traits;

    Syscalls(CTypes types) {
        CEnum bits = types.enumeration("syscall_trait");
        traits = new byte[types.global(".rodata", "syscall_traits").length()];
        names = new String[traits.length];
        int column = Architecture.current() == Architecture.X86_64 ? 1 : 2;
        try (InputStream in = requireNonNull(Syscalls.class.getResourceAsStream("syscalls.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                String[] words = line.replace(',', ' ').split(" ", -1);
                if (words.length > 2 && !words[0].equals("#") && !words[column].equals("-")) {
                    int number = Integer.parseInt(words[column]);
                    names[number] = words[0];
                    for (int i = 3; i < words.length; i++) {
                        traits[number] |= (byte) bits.value("TRAIT_" + words[i].toUpperCase(Locale.ROOT));
                    }
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Null for a negative number, which stands for no call. */
    @Nullable
    String name(int number) {
        if (number < 0) {
            return null;
        }
        return number < names.length && names[number] != null ? names[number] : "syscall " + number;
    }

    byte[] traits() {
        return traits;
    }
}
