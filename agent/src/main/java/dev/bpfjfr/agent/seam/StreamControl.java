package dev.bpfjfr.agent.seam;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;

/** A {@link Control} at the other end of a byte stream. Its methods throw {@link UncheckedIOException}. */
public final class StreamControl implements Control {
    private final WireOutput out;

    public StreamControl(OutputStream stream) {
        out = new WireOutput(stream);
    }

    /** Makes the calls that a {@code StreamControl} wrote, until the stream ends. */
    public static void replay(InputStream stream, Control control) throws IOException {
        WireInput in = new WireInput(stream);
        for (Message message = Message.read(in); message != null; message = Message.read(in)) {
            switch (message) {
                case SNAPSHOT -> control.snapshot(in.readBoolean());
                case FLUSH -> control.flush(in.readLong(), in.readBoolean());
                case ENABLE -> control.enable(in.readInt(), in.readBoolean(), in.readLong());
                default -> throw new IOException(message + " is not a message for the collector");
            }
        }
    }

    @Override
    public synchronized void snapshot(boolean newRecording) {
        out.send(Message.SNAPSHOT, wire -> wire.writeBoolean(newRecording));
    }

    @Override
    public synchronized void flush(long request, boolean chunkEnding) {
        out.send(Message.FLUSH, wire -> {
            wire.writeLong(request);
            wire.writeBoolean(chunkEnding);
        });
    }

    @Override
    public synchronized void enable(int type, boolean enabled, long threshold) {
        out.send(Message.ENABLE, wire -> {
            wire.writeInt(type);
            wire.writeBoolean(enabled);
            wire.writeLong(threshold);
        });
    }
}
