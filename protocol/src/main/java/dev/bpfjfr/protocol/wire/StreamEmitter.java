package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.messages.Emitter;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.StallRecord;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** An {@link Emitter} at the other end of a byte stream. Its methods throw {@link UncheckedIOException}. */
public final class StreamEmitter implements Emitter {
    private static final int BUFFER_BYTES = 1 << 16;

    private final DataOutputStream out;

    public StreamEmitter(OutputStream stream) {
        out = new DataOutputStream(new BufferedOutputStream(stream, BUFFER_BYTES));
    }

    /** Makes the calls that a {@code StreamEmitter} wrote, until the stream ends. */
    public static void replay(InputStream stream, Emitter emitter) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(stream, BUFFER_BYTES));
        OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();
        try {
            while (true) {
                try {
                    EmitterMessage message = EmitterMessage.FORMAT.read(in);
                    if (message == null) {
                        return;
                    }
                    message.deliver(emitter);
                } catch (OutOfMemoryError e) {
                    // The same message is read again. The collector's rings hold later records meanwhile.
                    backoff.pause();
                    in.reset();
                }
            }
        } finally {
            emitter.stopped();
        }
    }

    /** Records stay in the buffer until it is full or another message follows, as {@link #idle} does after each pass. */
    private void send(EmitterMessage message) {
        try {
            EmitterMessage.FORMAT.write(out, message);
            if (!(message instanceof EmitterMessage.Data
                    || message instanceof EmitterMessage.Stall
                    || message instanceof EmitterMessage.Stack)) {
                out.flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void declare(int type, Layout layout) {
        send(new EmitterMessage.Declare(type, layout));
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        send(new EmitterMessage.Data(type, start, duration, thread, data.slice(offset, length)));
    }

    @Override
    public void stall(int type, StallRecord stall) {
        send(new EmitterMessage.Stall(type, stall));
    }

    @Override
    public void waitTable(int fd, WaitLayout layout) {
        send(new EmitterMessage.Waits(fd, layout));
    }

    @Override
    public void threadSlots(int fd, SlotLayout layout) {
        send(new EmitterMessage.Slots(fd, layout));
    }

    @Override
    public void threadSlotsWithdrawn() {
        send(new EmitterMessage.SlotsWithdrawn());
    }

    @Override
    public void stack(StackCopy copy) {
        send(new EmitterMessage.Stack(copy));
    }

    @Override
    public void alert(int watchNanos, boolean carriersOnly) {
        send(new EmitterMessage.Alert(watchNanos, carriersOnly));
    }

    @Override
    public void feature(FeatureStatus status) {
        send(new EmitterMessage.Feature(status));
    }

    @Override
    public void ready() {
        send(new EmitterMessage.Ready());
    }

    @Override
    public void flushed(long request) {
        send(new EmitterMessage.Flushed(request));
    }

    @Override
    public void idle() {
        send(new EmitterMessage.Idle());
    }

    @Override
    public void stopped() {
        try {
            out.close();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
