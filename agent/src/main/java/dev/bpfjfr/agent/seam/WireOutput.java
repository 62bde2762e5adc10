package dev.bpfjfr.agent.seam;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedOutputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.Collection;
import org.jspecify.annotations.Nullable;

/** Writes the values that messages are made of. {@link WireInput} is its mirror. */
final class WireOutput extends DataOutputStream {
    interface Writer<T> {
        void write(T value) throws IOException;
    }

    WireOutput(OutputStream out) {
        super(new BufferedOutputStream(out, 1 << 16));
    }

    void send(Message message, Writer<WireOutput> arguments) {
        try {
            writeByte(message.code);
            arguments.write(this);
            if (message != Message.RECORD) {
                flush();
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    void writeText(@Nullable String text) throws IOException {
        writeBoolean(text != null);
        if (text != null) {
            byte[] bytes = text.getBytes(UTF_8);
            writeInt(bytes.length);
            write(bytes);
        }
    }

    <T> void writeAll(Collection<T> values, Writer<T> writer) throws IOException {
        writeInt(values.size());
        for (T value : values) {
            writer.write(value);
        }
    }
}
