package dev.bpfjfr.agent.seam;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** An {@link Emitter} at the other end of a byte stream. Its methods throw {@link UncheckedIOException}. */
public final class StreamEmitter implements Emitter {
    private static final long OUT_OF_MEMORY_PAUSE_NANOS = 500_000_000;

    private final WireOutput out;

    public StreamEmitter(OutputStream stream) {
        out = new WireOutput(stream);
    }

    /** Makes the calls that a {@code StreamEmitter} wrote, until the stream ends. */
    public static void replay(InputStream stream, Emitter emitter) throws IOException {
        WireInput in = new WireInput(stream);
        try {
            boolean more = true;
            while (more) {
                in.mark(Integer.MAX_VALUE);
                try {
                    more = replayOne(in, emitter);
                } catch (OutOfMemoryError e) {
                    // The application may well recover. The collector's rings hold the records meanwhile.
                    LockSupport.parkNanos(OUT_OF_MEMORY_PAUSE_NANOS);
                    in.reset();
                }
            }
        } finally {
            emitter.stopped();
        }
    }

    private static boolean replayOne(WireInput in, Emitter emitter) throws IOException {
        Message message = Message.read(in);
        if (message == null) {
            return false;
        }
        switch (message) {
            case DECLARE -> emitter.declare(in.readInt(), LayoutCodec.read(in));
            case RECORD -> replayRecord(in, emitter);
            case FEATURE ->
                emitter.feature(new FeatureStatus(
                        in.readText(), in.readBoolean(), in.readBoolean(), in.readOptionalText(), in.readBoolean()));
            case THREAD_SLOTS -> emitter.threadSlots(in.readInt());
            case ALERT -> emitter.alert(in.readInt());
            case IDLE -> emitter.idle();
            case READY -> emitter.ready();
            case FLUSHED -> emitter.flushed(in.readLong());
            default -> throw new IOException(message + " is not a message for the emitter");
        }
        return true;
    }

    private static void replayRecord(WireInput in, Emitter emitter) throws IOException {
        int type = in.readInt();
        long start = in.readLong();
        long duration = in.readLong();
        OsThread thread = in.readBoolean() ? new OsThread(in.readInt(), in.readInt(), in.readOptionalText()) : null;
        byte[] bytes = in.readBlock();
        emitter.record(type, start, duration, thread, ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN), 0, bytes.length);
    }

    @Override
    public void declare(int type, Layout layout) {
        out.send(Message.DECLARE, wire -> {
            wire.writeInt(type);
            LayoutCodec.write(wire, layout);
        });
    }

    @Override
    public void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
        byte[] bytes = new byte[length];
        data.get(offset, bytes);
        out.send(Message.RECORD, wire -> {
            wire.writeInt(type);
            wire.writeLong(start);
            wire.writeLong(duration);
            wire.writeBoolean(thread != null);
            if (thread != null) {
                wire.writeInt(thread.tid());
                wire.writeInt(thread.pid());
                wire.writeText(thread.name());
            }
            wire.writeInt(length);
            wire.write(bytes);
        });
    }

    @Override
    public void feature(FeatureStatus status) {
        out.send(Message.FEATURE, wire -> {
            wire.writeText(status.name());
            wire.writeBoolean(status.requested());
            wire.writeBoolean(status.active());
            wire.writeText(status.reason());
            wire.writeBoolean(status.quiet());
        });
    }

    @Override
    public void threadSlots(int fd) {
        out.send(Message.THREAD_SLOTS, wire -> wire.writeInt(fd));
    }

    @Override
    public void alert(int watchNanos) {
        out.send(Message.ALERT, wire -> wire.writeInt(watchNanos));
    }

    @Override
    public void ready() {
        out.send(Message.READY, wire -> {});
    }

    @Override
    public void flushed(long request) {
        out.send(Message.FLUSHED, wire -> wire.writeLong(request));
    }

    @Override
    public void idle() {
        out.send(Message.IDLE, wire -> {});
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
