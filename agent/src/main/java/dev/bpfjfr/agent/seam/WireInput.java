package dev.bpfjfr.agent.seam;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.BufferedInputStream;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads what {@link WireOutput} wrote, and believes no length until the bytes have come. */
final class WireInput extends DataInputStream {
    interface Reader<T> {
        T read() throws IOException;
    }

    WireInput(InputStream in) {
        super(new BufferedInputStream(in, 1 << 16));
    }

    byte[] readBlock() throws IOException {
        int length = readInt();
        byte[] bytes = readNBytes(Math.max(0, length));
        if (bytes.length != length) {
            throw new EOFException("The stream ends inside a message");
        }
        return bytes;
    }

    @Nullable
    String readOptionalText() throws IOException {
        return readBoolean() ? new String(readBlock(), UTF_8) : null;
    }

    String readText() throws IOException {
        String text = readOptionalText();
        if (text == null) {
            throw new IOException("A required text is missing");
        }
        return text;
    }

    <T> List<T> readAll(Reader<T> reader) throws IOException {
        List<T> values = new ArrayList<>();
        for (int left = readInt(); left > 0; left--) {
            values.add(reader.read());
        }
        return values;
    }
}
