package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.stacks.StackLayout;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;

/** A {@link Control} at the other end of a byte stream. Its methods throw {@link UncheckedIOException}. */
public final class StreamControl implements Control {
    private final DataOutputStream out;

    public StreamControl(OutputStream stream) {
        out = new DataOutputStream(new BufferedOutputStream(stream));
    }

    /** Makes the calls that a {@code StreamControl} wrote, until the stream ends. */
    public static void replay(InputStream stream, Control control) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
        for (ControlMessage message = ControlMessage.FORMAT.read(in);
                message != null;
                message = ControlMessage.FORMAT.read(in)) {
            message.deliver(control);
        }
    }

    private synchronized void send(ControlMessage message) {
        try {
            ControlMessage.FORMAT.write(out, message);
            out.flush();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void snapshot(boolean newRecording) {
        send(new ControlMessage.Snapshot(newRecording));
    }

    @Override
    public void flush(long request, boolean chunkEnding) {
        send(new ControlMessage.Flush(request, chunkEnding));
    }

    @Override
    public void enable(int type, boolean enabled, long threshold, boolean thresholdIsSet) {
        send(new ControlMessage.Enable(type, enabled, threshold, thresholdIsSet));
    }

    @Override
    public void copyStacks(StackLayout layout) {
        send(new ControlMessage.CopyStacks(layout));
    }
}
