package dev.bpfjfr.agent.programs;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.sys.Fd;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What bpf(2) told about a program while it was there.
 *
 * @param sharesBtf whether the capture before this one holds the same buffer
 */
record Capture(ProgramInfo info, @Nullable ByteBuffer btf, boolean sharesBtf) {
    /** Takes copies, and holds no descriptor afterwards. One thread at a time may use it. */
    static final class Taker {
        private int lastBtfId;
        private @Nullable ByteBuffer lastBtf;

        /** Null if the program is gone. */
        @Nullable
        Capture take(int id) throws BpfException {
            try (Fd program = HostPrograms.open(id)) {
                if (program == null) {
                    return null;
                }
                ProgramInfo info = HostPrograms.info(program);
                // An object's programs share their BTF, and are loaded one after the other.
                boolean sharesBtf = info.btfId() == lastBtfId;
                if (!sharesBtf) {
                    byte[] btf = info.btfId() == 0 ? null : HostPrograms.btf(info.btfId());
                    lastBtf = btf == null ? null : ByteBuffer.wrap(btf);
                    lastBtfId = info.btfId();
                }
                return new Capture(info, lastBtf, sharesBtf);
            }
        }
    }

    /** About how much heap this holds. */
    int weight() {
        int weight = btf == null || sharesBtf ? 0 : btf.limit();
        for (ProgramInfo.Subprogram function : info.functions()) {
            weight += Objects.requireNonNullElse(function.size(), 0)
                    + 48 * function.lines().size();
        }
        return weight;
    }
}
