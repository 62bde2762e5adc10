package dev.bpfjfr.collector.programs;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.OsThreads;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelSymbols;
import dev.bpfjfr.linux.perf.CpuSamples;
import dev.bpfjfr.linux.perf.PerfBuffer;
import dev.bpfjfr.linux.perf.PerfBuffers;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.stacks.StackCopy;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.StringJoiner;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Samples the JVM's threads, and charges each sample to the innermost BPF program on its kernel stack. */
final class CostSampler implements Source {
    /** About 500 Hz, and out of step with the kernel's own tick. */
    private static final long PERIOD_NANOS = 2_003_000;

    private static final long BATCH_NANOS = TimeUnit.MILLISECONDS.toNanos(50);

    /** Every sample takes the room for a stack, so a buffer that has to be small gets less of each. */
    private static final int SAMPLES_PER_BUFFER = 256;

    private static final int MAX_STACK_BYTES = 32 << 10;
    private static final int MIN_STACK_BYTES = 4 << 10;

    private record Kept(CpuSamples.Sample sample, CpuSamples.@Nullable UserStack user) {}

    private final Inventory inventory;
    private final CodeIndex index;
    private final Runnable catchUpWithLoads;
    private final FeatureContext context;
    private final Output samples;
    private final Output totals;
    private final OsThreads threads;
    private final KernelSymbols symbols = new KernelSymbols();
    private final PerfBuffers buffers;
    private final List<Kept> batch = new ArrayList<>();
    private final PerfBuffer.Handler collect;

    /** JFR starts a chunk just before it calls the hook, so these programs may already have samples in the new one. */
    private final Set<Program> sampledSinceChunkEnded = new HashSet<>();

    private long lastDrain;
    private long periodBegan = KernelClock.now();
    private long count;
    private long lastStackId;

    CostSampler(Inventory inventory, CodeIndex index, Runnable catchUpWithLoads, FeatureContext context)
            throws BpfException {
        this.inventory = inventory;
        this.index = index;
        this.catchUpWithLoads = catchUpWithLoads;
        this.context = context;
        samples = context.output(ProgramEvents.SAMPLE);
        totals = context.output(ProgramEvents.SAMPLE_COUNT);
        threads = context.threads();
        collect = CpuSamples.decode(context.tracee().pid(), this::keep);
        buffers = new PerfBuffers(
                PerfBuffers.ALL_CPUS,
                PerfBuffers.share(64 << 20, 256 << 10, 2 * SAMPLES_PER_BUFFER * MAX_STACK_BYTES),
                (cpu, capacity) -> CpuSamples.open(cpu, PERIOD_NANOS, stackBytes(capacity), capacity),
                buffer -> {},
                context.resources());
    }

    private int stackBytes(int capacity) {
        return context.stackLayout() == null || capacity / SAMPLES_PER_BUFFER < MIN_STACK_BYTES
                ? 0
                : Math.min(MAX_STACK_BYTES, capacity / SAMPLES_PER_BUFFER);
    }

    private void keep(CpuSamples.Sample sample) {
        count++;
        CpuSamples.UserStack user = sample.user();
        if (!sample.frames().isEmpty()) {
            batch.add(new Kept(sample, user == null ? null : user.copy()));
        }
    }

    @Override
    public boolean drain(boolean flushing) throws BpfException {
        if (!flushing && KernelClock.now() - lastDrain < BATCH_NANOS) {
            return false;
        }
        lastDrain = KernelClock.now();
        batch.clear();
        buffers.drain(collect);
        if (!batch.isEmpty()) {
            // Each program that these samples can be in was announced before they were taken, so read those notices
            // first.
            catchUpWithLoads.run();
        }
        for (Kept kept : batch) {
            attribute(kept.sample, kept.user);
        }
        return false;
    }

    private void attribute(CpuSamples.Sample sample, CpuSamples.@Nullable UserStack user) throws BpfException {
        for (int depth = 0; depth < sample.frames().size(); depth++) {
            CodeIndex.Place place = index.find(address(sample, depth), sample.time());
            if (place != null) {
                emit(sample, place, user == null ? 0 : send(sample, user));
                return;
            }
        }
    }

    /** Returns the id of the copy. Those that the kernel makes are odd. */
    private long send(CpuSamples.Sample sample, CpuSamples.UserStack user) {
        lastStackId += 2;
        context.sendStack(new StackCopy(
                lastStackId,
                sample.time(),
                StackCopy.UNKNOWN,
                new StackCopy.Registers(user.pc(), user.sp(), user.fp(), user.lr(), 0),
                null,
                user.sp(),
                user.bytes(),
                user.isTruncated(),
                List.of(),
                null));
        return lastStackId;
    }

    /** All frames but the first are return addresses, which point past the call that is running. */
    private static long address(CpuSamples.Sample sample, int depth) {
        return sample.frames().get(depth) - (depth == 0 ? 0 : 1);
    }

    private void emit(CpuSamples.Sample sample, CodeIndex.Place place, long javaStack) throws BpfException {
        Program program = place.program();
        List<FunctionCode> functions = inventory.describeInChunk(program);
        sampledSinceChunkEnded.add(program);
        FunctionCode.Line line = functions.get(place.function().index()).lineAt(place.offset());
        RecordWriter record = samples.newRecord()
                .set(ProgramEvents.PROGRAM_ID, program.id)
                .set(ProgramEvents.PROGRAM_NAME, program.name)
                .set(ProgramEvents.FUNCTION_NAME, place.function().name())
                .set(ProgramEvents.FUNCTION_INDEX, place.function().index())
                .set(ProgramEvents.CODE_OFFSET, place.offset())
                .set(
                        ProgramEvents.SOURCE_LINE,
                        line == null ? null : line.file() + ":" + line.number() + ": " + line.source())
                .set(CommonFields.KERNEL_STACK, stack(sample))
                .set(CommonFields.JAVA_STACK, javaStack);
        samples.emit(sample.time(), threads.byLocalTid(sample.tid()), record);
    }

    private String stack(CpuSamples.Sample sample) {
        StringJoiner stack = new StringJoiner("\n");
        for (int depth = 0; depth < sample.frames().size(); depth++) {
            CodeIndex.Place place = index.find(address(sample, depth), sample.time());
            String name = place != null ? place.function().name() : symbols.nameOf(address(sample, depth));
            stack.add(name != null ? name : KernelSymbols.UNKNOWN);
        }
        return stack.toString();
    }

    @Override
    public void eachSecond() {
        long now = KernelClock.now();
        // A sample count without the samples would read as if no program had cost anything.
        if (samples.isEnabled()) {
            totals.emit(
                    periodBegan,
                    now - periodBegan,
                    totals.newRecord()
                            .set(ProgramEvents.SAMPLES, count)
                            .set(ProgramEvents.SAMPLE_INTERVAL, PERIOD_NANOS));
        }
        context.lost(ProgramEvents.SAMPLE.name(), buffers.takeLost());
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
            program.listedInChunk &= program.unloadedAt == Long.MAX_VALUE;
            inventory.describeInChunk(program);
        }
        sampledSinceChunkEnded.clear();
    }
}
