package dev.bpfjfr.protocol.wire;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.BufferedOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.util.zip.CRC32;
import org.jspecify.annotations.Nullable;

/**
 * How a session of {@code attach} begins. The command sends the protocol's version and the options, and the JVM answers
 * with {@link Replies}. One more byte from the command asks the JVM to finish.
 */
public final class Handshake {
    /**
     * The name of an empty memory file in the JVM, which ends in the number of its listener's descriptor. It is the same
     * in every release, so that the command finds an agent of another release and does not load a second one.
     */
    public static final String LISTENER_MARKER = "bpfjfr-door:";

    private record Request(String options) {}

    private static final WireFormat<Request> REQUEST = new WireFormat<>(Request.class, Integer.MAX_VALUE, 0);

    /** Derived from the declarations of all messages, so nobody has to remember to raise it. */
    static final int VERSION = versionOf(REQUEST, ReplyMessage.FORMAT, ControlMessage.FORMAT, EmitterMessage.FORMAT);

    private Handshake() {}

    static int versionOf(WireFormat<?>... formats) {
        CRC32 checksum = new CRC32();
        for (WireFormat<?> format : formats) {
            checksum.update(format.schema().getBytes(UTF_8));
        }
        return (int) checksum.getValue();
    }

    public static void request(OutputStream stream, String options) throws IOException {
        DataOutputStream out = new DataOutputStream(new BufferedOutputStream(stream));
        out.writeInt(VERSION);
        REQUEST.write(out, new Request(options));
        out.flush();
    }

    /** Returns the options, or null if the command speaks another version. */
    public static @Nullable String readRequest(InputStream stream) throws IOException {
        DataInputStream in = new DataInputStream(new BufferedInputStream(stream));
        if (in.readInt() != VERSION) {
            return null;
        }
        Request request = REQUEST.read(in);
        if (request == null) {
            throw new EOFException("The stream ends before the options");
        }
        return request.options;
    }
}
