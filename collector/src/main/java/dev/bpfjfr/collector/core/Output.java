package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.StallRecord;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Where a feature puts the records of one layout. */
public final class Output {
    private final Emitter emitter;
    private final int type;
    private final Layout layout;
    private boolean enabled = true;
    private long threshold;
    private boolean thresholdIsSet;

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

    public Layout layout() {
        return layout;
    }

    /** False while no recording wants these events. */
    public boolean isEnabled() {
        return enabled;
    }

    /** In nanoseconds, for a layout that has one. */
    public long threshold() {
        return threshold;
    }

    /** Whether a recording's settings name the threshold. */
    public boolean thresholdIsSet() {
        return thresholdIsSet;
    }

    void configure(boolean enabled, long threshold, boolean thresholdIsSet) {
        this.thresholdIsSet = thresholdIsSet;
        this.threshold = threshold;
        this.enabled = enabled;
    }

    public RecordWriter newRecord() {
        return new RecordWriter(layout);
    }

    public void emit(long time, @Nullable OsThread thread, RecordWriter record) {
        emit(time, 0, thread, record);
    }

    /** For a summary of a period, which belongs to no thread. */
    public void emit(long start, long duration, RecordWriter record) {
        emit(start, duration, null, record);
    }

    public void emit(long start, long duration, @Nullable OsThread thread, RecordWriter record) {
        ByteBuffer bytes = record.finish();
        emit(start, duration, thread, bytes, 0, bytes.limit());
    }

    public void emit(StallRecord stall) {
        emitter.stall(type, stall);
    }

    public void emitNow(RecordWriter record) {
        emit(KernelClock.now(), null, record);
    }
}
