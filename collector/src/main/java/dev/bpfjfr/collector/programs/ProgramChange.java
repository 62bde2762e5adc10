package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.perf.SideBand;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A load or an unload, on its way from the side-band reader's thread to the poller's. */
sealed interface ProgramChange {
    /**
     * @param symbols the program's functions, if it was compiled to machine code
     * @param capture null if the program was gone, or may not be opened
     */
    record Loaded(
            SideBand.Load notice,
            List<SideBand.Symbol> symbols,
            @Nullable ProgramDetails capture,
            ProgramDetails.Loader loader)
            implements ProgramChange {
        Loaded withoutCapture() {
            return new Loaded(notice, symbols, null, loader);
        }
    }

    record Unloaded(SideBand.Unload notice) implements ProgramChange {}
}
