package dev.bpfjfr.collector.core;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.libbpf.BpfObject;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;

/** Runs {@code task_layout.bpf.c}. */
final class TaskLayout {
    private TaskLayout() {}

    static Map<String, Long> read() throws BpfException {
        try (BpfObject object = BuiltIn.open("task_layout")) {
            CMember layout = CTypes.of(object).struct("task_layout");
            object.load();
            ByteBuffer bytes = ByteBuffer.wrap(
                            object.program("bpfjfr_task_layout").iterate())
                    .order(LITTLE_ENDIAN);
            Map<String, Long> offsets = new HashMap<>();
            layout.memberNames()
                    .forEach(name -> offsets.put(name, layout.member(name).read(bytes, 0)));
            return offsets;
        }
    }
}
