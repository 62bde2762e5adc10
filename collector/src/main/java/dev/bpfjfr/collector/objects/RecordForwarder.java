package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.OsThreads;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.objects.MapSettings.Role;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.perf.RawSamples;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Numbers;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.Shape;
import dev.bpfjfr.protocol.messages.Emitter;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Finds a record's time and thread, and passes it on in place. */
final class RecordForwarder implements RingBuffer.Handler, RawSamples.Handler {
    private static final long CLOCK_SLACK_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final String name;
    private final int recordSize;
    private final FeatureContext context;
    private final Output output;
    private final @Nullable OsThreads threads;
    private final @Nullable Field start;
    private final @Nullable Field end;
    private final @Nullable Field duration;
    private final @Nullable Field thread;
    private final @Nullable StackRing stacks;
    private final List<Field> stackMembers;
    private long latestPlausible;

    RecordForwarder(RecordFormat format, @Nullable StackRing stacks, FeatureContext context) throws BpfException {
        this.stacks = stacks;
        stackMembers = format.stacks();
        this.context = context;
        name = format.layout().name();
        recordSize = format.layout().fields().stream()
                .mapToInt(field -> (field.bitOffset() + field.shape().bits()) / Byte.SIZE)
                .max()
                .orElse(0);
        output = context.exclusiveOutput(format.layout());
        threads = format.layout().ofThread() ? context.threads() : null;
        start = format.roles().get(Role.START);
        end = format.roles().get(Role.END);
        duration = format.roles().get(Role.DURATION);
        thread = format.roles().get(Role.THREAD);
    }

    int recordSize() {
        return recordSize;
    }

    String name() {
        return name;
    }

    @Override
    public void record(ByteBuffer data, int offset, int length) {
        sample(0, 0, 0, data, offset, length);
    }

    @Override
    public void sample(int pid, int tid, long sampleTime, ByteBuffer data, int offset, int length) {
        long began = time(start, data, offset, length);
        long ended = time(end, data, offset, length);
        long span = read(duration, data, offset, length);
        if (span == Numbers.ABSENT && began > 0 && ended > 0) {
            span = ended - began;
        }
        // Nothing has lasted longer than the machine has been up; such a value is an underflow or unset memory.
        span = span > 0 && isPlausible(span) ? span : 0;
        if (began <= 0) {
            long known = ended > 0 ? ended : sampleTime;
            began = (known > 0 ? known : KernelClock.now()) - span;
            span = known > 0 || span > 0 ? span : Emitter.UNTIMED;
        }
        for (int i = 0; stacks != null && i < stackMembers.size(); i++) {
            stacks.claim(Numbers.read(
                    data, offset, offset + length, stackMembers.get(i).bitOffset(), Long.SIZE, true));
        }
        output.emit(began, span, thread(tid, data, offset, length), data, offset, length);
    }

    private @Nullable OsThread thread(int sampleTid, ByteBuffer data, int offset, int length) {
        if (threads == null) {
            return null;
        }
        return thread != null
                ? threads.byHostTid((int) read(thread, data, offset, length))
                : threads.byLocalTid(sampleTid);
    }

    /** Not positive if the record does not tell. */
    private long time(@Nullable Field member, ByteBuffer data, int offset, int length) {
        long time = read(member, data, offset, length);
        if (member == null || isPlausible(time)) {
            return time;
        }
        context.degrade("Cannot time some " + name + " events by " + member.label()
                + ": it lies in the future, so they carry the time of their arrival. Fill it from bpf_ktime_get_ns().");
        return 0;
    }

    private boolean isPlausible(long time) {
        if (time > latestPlausible) {
            latestPlausible = KernelClock.now() + CLOCK_SLACK_NANOS;
        }
        return time <= latestPlausible;
    }

    private static long read(@Nullable Field member, ByteBuffer data, int offset, int length) {
        return member != null && member.shape() instanceof Shape.Int shape
                ? Numbers.read(data, offset, offset + length, member.bitOffset(), shape.bits(), shape.signed())
                : Numbers.ABSENT;
    }
}
