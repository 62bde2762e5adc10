package dev.bpfjfr.protocol.wire;

import dev.bpfjfr.protocol.messages.Replies;
import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;

/** {@link Replies} for the other end of a byte stream. Any thread may use it. */
public final class StreamReplies implements Replies {
    private final DataOutputStream out;

    public StreamReplies(OutputStream stream) {
        out = new DataOutputStream(new BufferedOutputStream(stream));
    }

    /** Makes the calls that a {@code StreamReplies} wrote, until the stream ends. No message takes more than a block of memory. */
    public static void replay(InputStream stream, Replies replies) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
        for (ReplyMessage message = ReplyMessage.FORMAT.read(in);
                message != null;
                message = ReplyMessage.FORMAT.read(in)) {
            message.deliver(replies);
        }
    }

    private synchronized void send(ReplyMessage message) throws IOException {
        ReplyMessage.FORMAT.write(out, message);
        out.flush();
    }

    @Override
    public void otherRelease() throws IOException {
        send(new ReplyMessage.OtherRelease(false, OTHER_RELEASE + ". " + OTHER_RELEASE_REMEDY));
    }

    @Override
    public void refused(String cause, String remedy) throws IOException {
        send(new ReplyMessage.Refused(cause, remedy));
    }

    @Override
    public void accepted(boolean records) throws IOException {
        send(new ReplyMessage.Accepted(records));
    }

    @Override
    public void ready() throws IOException {
        send(new ReplyMessage.Ready());
    }

    @Override
    public void warned(String message, boolean fatal) throws IOException {
        send(new ReplyMessage.Warned(message, fatal));
    }

    @Override
    public void recording(ByteBuffer block) throws IOException {
        send(new ReplyMessage.Block(block));
    }

    @Override
    public void finished() throws IOException {
        send(new ReplyMessage.Finished());
    }
}
