package dev.bpfjfr.agent.seam;

import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** Passes every call on to another emitter, for a subclass that changes a few. */
public class Forwarding implements Emitter {
    private final Emitter next;

    protected Forwarding(Emitter next) {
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
    public void threadSlots(int fd) {
        next.threadSlots(fd);
    }

    @Override
    public void alert(int watchNanos) {
        next.alert(watchNanos);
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
