package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Locale;
import java.util.Map;

/** The names of this architecture's system calls, and what the stall programs need to know of each. */
final class Syscalls {
    private final Map<Integer, String> names = new HashMap<>();
    private final ByteBuffer traits;

    Syscalls(CTypes types) {
        CEnum bits = types.enumeration("syscall_trait");
        traits = ByteBuffer.allocate(types.global(".rodata", "syscall_traits").size())
                .order(LITTLE_ENDIAN);
        int column = Architecture.current() == Architecture.X86_64 ? 1 : 2;
        try (InputStream in = requireNonNull(Syscalls.class.getResourceAsStream("syscalls.txt"))) {
            for (String line : new String(in.readAllBytes(), UTF_8).split("\n", -1)) {
                String[] words = line.replace(',', ' ').split(" ", -1);
                if (words.length > 2 && !words[0].equals("#") && !words[column].equals("-")) {
                    int number = Integer.parseInt(words[column]);
                    int own = 0;
                    for (int i = 3; i < words.length; i++) {
                        own |= bits.value("TRAIT_" + words[i].toUpperCase(Locale.ROOT));
                    }
                    names.put(number, words[0]);
                    traits.putInt(number * Integer.BYTES, own);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** What both sides need to read waits, which includes these names. */
    WaitLayout waitLayout(CTypes types) {
        return new WaitLayout(types.export(WaitLayout.STRUCTS, WaitLayout.ENUMS), names);
    }

    byte[] traits() {
        return traits.array();
    }
}
