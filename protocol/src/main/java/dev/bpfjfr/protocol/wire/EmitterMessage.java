package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.WireTag;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** The calls of {@link Emitter}, as they travel from the collector to the JVM. */
sealed interface EmitterMessage {
    /** The JVM trusts the collector, so only a record's own size limits these. */
    WireFormat<EmitterMessage> FORMAT = new WireFormat<>(EmitterMessage.class, Integer.MAX_VALUE, Integer.MAX_VALUE);

    void deliver(Emitter emitter);

    @WireTag('D')
    record Declare(int type, Layout layout) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.declare(type, layout);
        }
    }

    @WireTag('R')
    record Data(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.record(type, start, duration, thread, data, 0, data.limit());
        }
    }

    @WireTag('S')
    record Stall(int type, StallRecord stall) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.stall(type, stall);
        }
    }

    @WireTag('C')
    record Stack(StackCopy copy) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.stack(copy);
        }
    }

    @WireTag('T')
    record Slots(int fd, SlotLayout layout) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.threadSlots(fd, layout);
        }
    }

    @WireTag('B')
    record Waits(int fd, WaitLayout layout) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.waitTable(fd, layout);
        }
    }

    @WireTag('W')
    record SlotsWithdrawn() implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.threadSlotsWithdrawn();
        }
    }

    @WireTag('A')
    record Alert(int watchNanos, boolean carriersOnly) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.alert(watchNanos, carriersOnly);
        }
    }

    @WireTag('F')
    record Feature(FeatureStatus status) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.feature(status);
        }
    }

    @WireTag('Y')
    record Ready() implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.ready();
        }
    }

    @WireTag('H')
    record Flushed(long request) implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.flushed(request);
        }
    }

    @WireTag('I')
    record Idle() implements EmitterMessage {
        @Override
        public void deliver(Emitter emitter) {
            emitter.idle();
        }
    }
}
