package dev.bpfjfr.jmc;

import dev.bpfjfr.jmc.programs.ProgramCatalog;
import dev.bpfjfr.jmc.stalls.Pauses;
import dev.bpfjfr.jmc.stalls.Stalls;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItemCollection;

/** A recording, and the views of it that the analyses share. Each is built when first asked for, on one thread. */
public final class Evidence {
    private final IItemCollection events;
    private final Coverage coverage;
    private final Stalls stalls;
    private @Nullable Pauses pauses;
    private @Nullable ProgramCatalog programs;

    public Evidence(IItemCollection events) {
        this.events = events;
        coverage = new Coverage(events);
        stalls = new Stalls(events);
    }

    public IItemCollection events() {
        return events;
    }

    /** In no particular order. */
    public Stream<Row> rows(String type) {
        return Row.of(events, type);
    }

    public Coverage coverage() {
        return coverage;
    }

    public Stalls stalls() {
        return stalls;
    }

    public Pauses pauses() {
        if (pauses == null) {
            pauses = new Pauses(events, stalls);
        }
        return pauses;
    }

    public ProgramCatalog programs() {
        if (programs == null) {
            programs = new ProgramCatalog(events);
        }
        return programs;
    }
}
