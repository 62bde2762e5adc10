package dev.bpfjfr.protocol.messages;

import java.io.IOException;
import java.nio.ByteBuffer;

/** What the JVM tells the {@code attach} command about their session. Records travel apart from this. */
public interface Replies {
    /** The largest block of a recording, in bytes. */
    int MAX_BLOCK = 1 << 16;

    /** The cause and the remedy of {@link #otherRelease}. */
    String OTHER_RELEASE = "its agent is of another release";

    String OTHER_RELEASE_REMEDY = "Use the jar that it has loaded, or restart it.";

    /** The JVM speaks another version of the protocol. */
    void otherRelease() throws IOException;

    /** @param cause a clause without a full stop, which is about the JVM */
    void refused(String cause, String remedy) throws IOException;

    /** The JVM has started its side, and with {@code records} a recording that it is going to send. */
    void accepted(boolean records) throws IOException;

    /** The JVM has taken in all that the collector sent up to {@link Emitter#ready}. */
    void ready() throws IOException;

    /** @param fatal a feature that the options name is off */
    void warned(String message, boolean fatal) throws IOException;

    /** The next bytes of the recording, from index 0 to the limit. An empty block ends it. */
    void recording(ByteBuffer block) throws IOException;

    /** The JVM needs the collector no longer. */
    void finished() throws IOException;
}
