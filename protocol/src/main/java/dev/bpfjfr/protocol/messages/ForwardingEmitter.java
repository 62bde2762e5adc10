package dev.bpfjfr.protocol.messages;

import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another emitter, for a subclass that changes a few. */
public class ForwardingEmitter implements Emitter {
    private final Emitter next;

    protected ForwardingEmitter(Emitter next) {
        this.next = next;
    }

    @Override
    public void declare(int type, Layout layout) {
        next.declare(type, layout);
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        next.record(type, start, duration, thread, data, offset, length);
    }

    @Override
    public void stall(int type, StallRecord stall) {
        next.stall(type, stall);
    }

    @Override
    public void waitTable(int fd, WaitLayout layout) {
        next.waitTable(fd, layout);
    }

    @Override
    public void threadSlots(int fd, SlotLayout layout) {
        next.threadSlots(fd, layout);
    }

    @Override
    public void threadSlotsWithdrawn() {
        next.threadSlotsWithdrawn();
    }

    @Override
    public void stack(StackCopy copy) {
        next.stack(copy);
    }

    @Override
    public void alert(int watchNanos, boolean carriersOnly) {
        next.alert(watchNanos, carriersOnly);
    }

    @Override
    public void feature(FeatureStatus status) {
        next.feature(status);
    }

    @Override
    public void ready() {
        next.ready();
    }

    @Override
    public void flushed(long request) {
        next.flushed(request);
    }

    @Override
    public void idle() {
        next.idle();
    }

    @Override
    public void stopped() {
        next.stopped();
    }
}
