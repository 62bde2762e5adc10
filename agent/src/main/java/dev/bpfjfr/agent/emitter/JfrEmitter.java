package dev.bpfjfr.agent.emitter;

import dev.bpfjfr.agent.seam.Emitter;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.KernelClock;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The JVM's end of the seam. */
public final class JfrEmitter implements Emitter {
    private final EventRelay relay;
    private final FeatureBoard board;
    private final Chunks chunks;
    private final Runnable whenReady;
    private final List<EventRelay.Type> types = new ArrayList<>();

    /** @param whenReady also runs if the collector ends before it is ready */
    public JfrEmitter(EventRelay relay, FeatureBoard board, Chunks chunks, Runnable whenReady) {
        this.relay = relay;
        this.board = board;
        this.chunks = chunks;
        this.whenReady = whenReady;
    }

    @Override
    public void declare(int type, Layout layout) {
        types.add(type, relay.declare(layout));
        chunks.enablement().add(types.get(type));
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        types.get(type).commit(KernelClock.toNanoTime(start), duration, thread, data, offset, length);
    }

    @Override
    public void feature(FeatureStatus status) {
        board.report(status);
    }

    @Override
    public void ready() {
        whenReady.run();
    }

    @Override
    public void flushed(long request) {
        chunks.flushed(request);
    }

    @Override
    public void idle() {
        chunks.pollSettings();
    }

    @Override
    public void stopped() {
        chunks.disconnect();
        whenReady.run();
    }
}
