package dev.bpfjfr.agent.seam;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * What {@code attach} and the JVM say to each other beside the records, on a stream of its own. {@code attach} sends a
 * greeting, and at the end one more byte. The JVM sends {@link Replies}.
 */
public final class Session {
    /** Changes whenever anything that crosses the seam does, the threads' slots included. */
    public static final int VERSION = 1;

    /** The name of an empty memory file of the JVM's, which ends in the number of the descriptor to knock on. */
    public static final String DOOR_SIGN = "bpfjfr-door:";

    public static final int MAX_BLOCK = 1 << 16;

    private static final int MAX_TEXT = 4096;

    /** What the JVM can say. */
    public interface Replies {
        void refused(String reason) throws IOException;

        /** The JVM has started its side, and with {@code records} a recording that it is going to hand over. */
        void accepted(boolean records) throws IOException;

        /** @param fatal a feature that the options name is off */
        void warned(String message, boolean fatal) throws IOException;

        /** The next bytes of the recording. An empty block ends it. */
        void recording(byte[] block) throws IOException;

        /** The JVM needs the collector no longer. */
        void finished() throws IOException;
    }

    private Session() {}

    public static void greet(OutputStream stream, String options) throws IOException {
        WireOutput out = new WireOutput(stream);
        out.writeInt(VERSION);
        out.writeText(options);
        out.flush();
    }

    /** Returns the options, or null if the other side speaks another version. */
    public static @Nullable String readGreeting(InputStream stream) throws IOException {
        WireInput in = new WireInput(stream);
        return in.readInt() == VERSION ? in.readText() : null;
    }

    /** Makes the calls that a {@link Writer} wrote, until the stream ends. No message takes more than a block of memory. */
    public static void replay(InputStream stream, Replies replies) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
        for (int kind = in.read(); kind >= 0; kind = in.read()) {
            boolean flag = in.readBoolean();
            int length = in.readInt();
            if (length < 0 || length > (kind == 'B' ? MAX_BLOCK : MAX_TEXT)) {
                throw new IOException("A message claims " + length + " bytes");
            }
            byte[] bytes = new byte[length];
            in.readFully(bytes);
            switch (kind) {
                case 'X' -> replies.refused(new String(bytes, UTF_8));
                case 'A' -> replies.accepted(flag);
                case 'W' -> replies.warned(new String(bytes, UTF_8), flag);
                case 'B' -> replies.recording(bytes);
                case 'F' -> replies.finished();
                default -> throw new IOException("Unknown message " + kind);
            }
        }
    }

    /** Any thread may use it. */
    public static final class Writer implements Replies {
        private final OutputStream out;

        public Writer(OutputStream out) {
            this.out = out;
        }

        private synchronized void send(char kind, boolean flag, byte[] bytes, int limit) throws IOException {
            int length = Math.min(bytes.length, limit);
            out.write(ByteBuffer.allocate(6 + length)
                    .put((byte) kind)
                    .put((byte) (flag ? 1 : 0))
                    .putInt(length)
                    .put(bytes, 0, length)
                    .array());
        }

        @Override
        public void refused(String reason) throws IOException {
            send('X', false, reason.getBytes(UTF_8), MAX_TEXT);
        }

        @Override
        public void accepted(boolean records) throws IOException {
            send('A', records, new byte[0], 0);
        }

        @Override
        public void warned(String message, boolean fatal) throws IOException {
            send('W', fatal, message.getBytes(UTF_8), MAX_TEXT);
        }

        @Override
        public void recording(byte[] block) throws IOException {
            send('B', false, block, MAX_BLOCK);
        }

        @Override
        public void finished() throws IOException {
            send('F', false, new byte[0], 0);
        }
    }
}
