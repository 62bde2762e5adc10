package dev.bpfjfr.agent.seam;

import java.io.IOException;
import java.io.InputStream;
import org.jspecify.annotations.Nullable;

/** The kinds of message in a byte stream. Each is its code, then the arguments of the method that it stands for. */
enum Message {
    DECLARE('D'),
    RECORD('R'),
    FEATURE('F'),
    READY('Y'),
    FLUSHED('H'),
    IDLE('I'),
    THREAD_SLOTS('T'),
    ALERT('A'),
    SNAPSHOT('s'),
    ENABLE('e'),
    FLUSH('f');

    private static final Message[] ALL = values();

    final int code;

    Message(char code) {
        this.code = code;
    }

    /** The next message's kind, or null at the end of the stream. */
    static @Nullable Message read(InputStream in) throws IOException {
        int code = in.read();
        for (Message message : ALL) {
            if (message.code == code) {
                return message;
            }
        }
        if (code < 0) {
            return null;
        }
        throw new IOException("Unknown message " + code);
    }
}
