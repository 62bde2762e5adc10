package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.HostPrograms;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;

/** Reports the kernel's own count and time of each program's runs, on the whole host. */
final class RunStatistics implements Source {
    /** An unloaded program's figures are gone with it, so those that run are read more often than they are reported. */
    private static final long READ_NANOS = TimeUnit.MILLISECONDS.toNanos(100);

    private static final class Totals {
        HostPrograms.Runs reported = HostPrograms.Runs.NONE;
        HostPrograms.Runs latest = HostPrograms.Runs.NONE;
        boolean busy = true;
    }

    private final Inventory inventory;
    private final Output output;
    private final Map<Program, Totals> totals = new LinkedHashMap<>();
    private long periodBegan = KernelClock.now();
    private long lastRead;

    RunStatistics(Inventory inventory, FeatureContext context) throws BpfException {
        this.inventory = inventory;
        context.resources().own(HostPrograms.enableStatistics());
        output = context.output(ProgramEvents.STATISTICS);
        // Another process may have enabled the statistics earlier, so the counts need not start at 0.
        read(true);
        totals.values().forEach(program -> program.reported = program.latest);
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        if (KernelClock.now() - lastRead > READ_NANOS) {
            read(false);
        }
        return false;
    }

    private void read(boolean all) throws BpfException {
        lastRead = KernelClock.now();
        for (Program program : inventory.programs()) {
            Totals known = totals.computeIfAbsent(program, first -> new Totals());
            HostPrograms.Runs runs = all || known.busy ? HostPrograms.runs(program.id) : null;
            known.latest = runs != null ? runs : known.latest;
        }
    }

    @Override
    public void eachSecond() throws BpfException {
        read(true);
        long now = KernelClock.now();
        totals.forEach((program, known) -> {
            long count = known.latest.count() - known.reported.count();
            if (count > 0) {
                RecordWriter record = output.newRecord()
                        .set(ProgramEvents.PROGRAM_ID, program.id)
                        .set(ProgramEvents.PROGRAM_NAME, program.name)
                        .set(ProgramEvents.RUN_COUNT, count)
                        .set(ProgramEvents.RUN_TIME, known.latest.nanos() - known.reported.nanos());
                output.emit(periodBegan, now - periodBegan, record);
                known.reported = known.latest;
            }
            // One that has just been loaded is about to start.
            known.busy = count > 0 || now - program.loadedAt < 100 * READ_NANOS;
        });
        totals.keySet().removeIf(program -> program.unloadedAt != Long.MAX_VALUE);
        periodBegan = now;
    }
}
