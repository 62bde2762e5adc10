package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.ctypes.CEnum;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.proc.SyscallTable;
import dev.bpfjfr.protocol.waits.WaitLayout;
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
        SyscallTable.read().forEach((number, call) -> {
            int own = 0;
            for (String trait : call.traits()) {
                own |= bits.value("TRAIT_" + trait.toUpperCase(Locale.ROOT));
            }
            names.put(number, call.name());
            traits.putInt(number * Integer.BYTES, own);
        });
    }

    /** What both sides need to read waits, which includes these names. */
    WaitLayout waitLayout(CTypes types) {
        return new WaitLayout(types.export(WaitLayout.STRUCTS, WaitLayout.ENUMS), names);
    }

    byte[] traits() {
        return traits.array();
    }
}
