package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.bpf.ProgramInfo;
import java.nio.ByteBuffer;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * A program's details, taken while it was there.
 *
 * @param sharesBtf whether an earlier capture holds the same buffer
 * @param loader known only to a copy that was made in the kernel during the load
 */
record ProgramDetails(
        ProgramInfo info,
        @Nullable ByteBuffer btf,
        boolean sharesBtf,
        @Nullable Loader loader) {
    record Loader(@Nullable String processName, @Nullable String threadName) {}

    /** About how much heap this holds. */
    int weight() {
        int weight = btf == null || sharesBtf ? 0 : btf.limit();
        for (ProgramInfo.Subprogram function : info.functions()) {
            weight += 256
                    + Objects.requireNonNullElse(function.size(), 0)
                    + 48 * function.lines().size();
        }
        return weight;
    }
}
