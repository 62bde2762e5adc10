package dev.bpfjfr.agent.collector;

import dev.bpfjfr.agent.seam.Emitter;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.process.Tracee;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Where a feature puts the records of one layout. */
public final class Output {
    private final Emitter emitter;
    private final int type;
    private final Layout layout;
    private boolean enabled = true;
    private long threshold;

    Output(Emitter emitter, int type, Layout layout) {
        this.emitter = emitter;
        this.type = type;
        this.layout = layout;
        threshold = layout.threshold();
    }

    /** Hands over bytes in place. {@code start} is on the {@link KernelClock}. */
    public void emit(long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        emitter.record(type, start, duration, thread, data, offset, length);
    }

    /** False while no recording wants these events. */
    public boolean isEnabled() {
        return enabled;
    }

    /** In nanoseconds, for a layout that has one. */
    public long threshold() {
        return threshold;
    }

    void configure(boolean enabled, long threshold) {
        // A JVM in another process may narrow what it is told, and never widen it.
        this.threshold = Tracee.other() == null ? threshold : Math.max(threshold, layout.threshold());
        this.enabled = enabled;
    }

    public RecordWriter newRecord() {
        return new RecordWriter(layout);
    }

    public void emit(long time, @Nullable OsThread thread, RecordWriter record) {
        emit(time, 0, thread, record);
    }

    /** For what sums up a period. */
    public void emit(long start, long duration, RecordWriter record) {
        emit(start, duration, null, record);
    }

    public void emit(long start, long duration, @Nullable OsThread thread, RecordWriter record) {
        ByteBuffer bytes = record.finish();
        emit(start, duration, thread, bytes, 0, bytes.limit());
    }

    public void emitNow(RecordWriter record) {
        emit(KernelClock.now(), null, record);
    }
}
