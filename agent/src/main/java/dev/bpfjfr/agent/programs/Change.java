package dev.bpfjfr.agent.programs;

import dev.bpfjfr.linux.perf.SideBand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A load or an unload, on its way from the watcher's thread to the poller's. */
sealed interface Change {
    /**
     * @param symbols the program's functions, if it was compiled to machine code
     * @param capture null if the program was gone, or may not be opened
     */
    record Loaded(
            SideBand.Load notice,
            List<SideBand.Symbol> symbols,
            @Nullable Capture capture,
            Capture.Loader loader) implements Change {}

    record Unloaded(SideBand.Unload notice) implements Change {}
}
