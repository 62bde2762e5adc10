package dev.bpfjfr.agent.programs;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.OsThreads;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.KernelSymbols;
import dev.bpfjfr.linux.perf.CpuSamples;
import dev.bpfjfr.linux.perf.PerfBuffer;
import dev.bpfjfr.linux.perf.PerfBuffers;
import dev.bpfjfr.linux.process.Tracee;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;

/** Samples the JVM's threads, and charges each sample to the innermost BPF program on its kernel stack. */
final class Sampler implements Source {
    /** About 500 Hz, and out of step with the kernel's own tick. */
    private static final long PERIOD_NANOS = 2_003_000;

    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);
    private static final String UNKNOWN_FRAME = "[unknown]";

    private final Inventory inventory;
    private final CodeIndex index;
    private final Runnable catchUpWithLoads;
    private final Context context;
    private final Output samples;
    private final Output totals;
    private final OsThreads threads;
    private final KernelSymbols symbols = new KernelSymbols();
    private final PerfBuffers buffers;
    private final List<CpuSamples.Sample> batch = new ArrayList<>();
    private final PerfBuffer.Handler collect = CpuSamples.decode(Tracee.pid(), batch::add);

    /** JFR starts the next chunk a moment before it says so, and these may have samples in it. */
    private final Set<Program> sampledSinceChunkEnded = new HashSet<>();

    private long lastDrain;
    private long periodBegan = KernelClock.now();
    private long count;

    Sampler(Inventory inventory, CodeIndex index, Runnable catchUpWithLoads, Context context) throws BpfException {
        this.inventory = inventory;
        this.index = index;
        this.catchUpWithLoads = catchUpWithLoads;
        this.context = context;
        samples = context.output(ProgramLayouts.SAMPLE);
        totals = context.output(ProgramLayouts.SAMPLE_COUNT);
        threads = context.threads();
        buffers = new PerfBuffers(
                PerfBuffers.ALL_CPUS,
                256 << 10,
                (cpu, capacity) -> CpuSamples.open(cpu, PERIOD_NANOS, capacity),
                buffer -> {},
                context.resources());
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        if (!flushing && KernelClock.now() - lastDrain < BATCH_NANOS) {
            return false;
        }
        lastDrain = KernelClock.now();
        batch.clear();
        buffers.drain(collect);
        count += batch.size();
        batch.removeIf(sample -> sample.frames().isEmpty());
        if (!batch.isEmpty()) {
            // Each program that these samples can be in was announced before they were taken.
            catchUpWithLoads.run();
        }
        for (CpuSamples.Sample sample : batch) {
            attribute(sample);
        }
        return false;
    }

    private void attribute(CpuSamples.Sample sample) throws BpfException {
        for (int depth = 0; depth < sample.frames().size(); depth++) {
            CodeIndex.Place place = index.find(address(sample, depth), sample.time());
            if (place != null) {
                emit(sample, place);
                return;
            }
        }
    }

    /** All frames but the first are return addresses, which point past the call that is running. */
    private static long address(CpuSamples.Sample sample, int depth) {
        return sample.frames().get(depth) - (depth == 0 ? 0 : 1);
    }

    private void emit(CpuSamples.Sample sample, CodeIndex.Place place) throws BpfException {
        Program program = place.program();
        List<Code> functions = inventory.describeInChunk(program);
        sampledSinceChunkEnded.add(program);
        Code.Line line = functions.get(place.function().index()).lineAt(place.offset());
        RecordWriter record = samples.newRecord()
                .set("programId", program.id)
                .set("programName", program.name)
                .set("functionName", place.function().name())
                .set("functionIndex", place.function().index())
                .set("offset", place.offset())
                .set("sourceLine", line == null ? null : line.file() + ":" + line.number() + ": " + line.source())
                .set("kernelStack", stack(sample));
        samples.emit(sample.time(), threads.byLocalTid(sample.tid()), record);
    }

    private String stack(CpuSamples.Sample sample) {
        StringJoiner stack = new StringJoiner("\n");
        for (int depth = 0; depth < sample.frames().size(); depth++) {
            CodeIndex.Place place = index.find(address(sample, depth), sample.time());
            String name = place != null ? place.function().name() : symbols.nameOf(address(sample, depth));
            stack.add(name != null ? name : UNKNOWN_FRAME);
        }
        return stack.toString();
    }

    @Override
    public void eachSecond() {
        long now = KernelClock.now();
        // A whole without its parts would say that no program had a share.
        if (samples.isEnabled()) {
            totals.emit(
                    periodBegan,
                    now - periodBegan,
                    totals.newRecord().set("samples", count).set("interval", PERIOD_NANOS));
        }
        context.lost(ProgramLayouts.SAMPLE.name(), buffers.takeLost());
        periodBegan = now;
        count = 0;
    }

    @Override
    public void chunkEnding() {
        sampledSinceChunkEnded.clear();
    }

    @Override
    public void chunkBegan(boolean newRecording) throws BpfException {
        for (Program program : sampledSinceChunkEnded) {
            program.functionsInChunk &= program.unloadedAt == Long.MAX_VALUE;
            program.namedInChunk &= program.unloadedAt == Long.MAX_VALUE;
            inventory.describeInChunk(program);
        }
        sampledSinceChunkEnded.clear();
    }
}
