package dev.bpfjfr.protocol.wire;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;
import static java.util.Objects.requireNonNull;

import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Writes and reads the values of one type. A reader allocates only for bytes that have arrived, whatever a length claims. */
record Codec(Writer writer, Reader reader) {
    interface Writer {
        void write(DataOutputStream out, @Nullable Object value) throws IOException;
    }

    interface Reader {
        /** @param depth how many sealed interfaces the value is inside */
        @Nullable
        Object read(DataInputStream in, int depth) throws IOException;
    }

    static final Codec INT =
            new Codec((out, value) -> out.writeInt((Integer) requireNonNull(value)), (in, depth) -> in.readInt());
    static final Codec LONG =
            new Codec((out, value) -> out.writeLong((Long) requireNonNull(value)), (in, depth) -> in.readLong());
    static final Codec BOOLEAN = new Codec(
            (out, value) -> out.writeBoolean((Boolean) requireNonNull(value)), (in, depth) -> in.readBoolean());

    static Codec text(int maxBytes) {
        return new Codec(
                (out, value) -> {
                    byte[] bytes = ((String) requireNonNull(value)).getBytes(UTF_8);
                    writeBlock(out, bytes, Math.min(bytes.length, maxBytes));
                },
                (in, depth) -> new String(readBlock(in, maxBytes), UTF_8));
    }

    /** A buffer, from index 0 to its limit. */
    static Codec bytes(int maxBytes) {
        return new Codec(
                (out, value) -> {
                    ByteBuffer buffer = (ByteBuffer) requireNonNull(value);
                    byte[] bytes = new byte[buffer.limit()];
                    buffer.get(0, bytes);
                    writeBlock(out, bytes, bytes.length);
                },
                (in, depth) -> ByteBuffer.wrap(readBlock(in, maxBytes)).order(LITTLE_ENDIAN));
    }

    private static void writeBlock(DataOutputStream out, byte[] bytes, int length) throws IOException {
        out.writeInt(length);
        out.write(bytes, 0, length);
    }

    private static byte[] readBlock(DataInputStream in, int maxBytes) throws IOException {
        int length = in.readInt();
        if (length < 0 || length > maxBytes) {
            throw new IOException("A message claims " + length + " bytes");
        }
        byte[] bytes = in.readNBytes(length);
        if (bytes.length != length) {
            throw new EOFException("The stream ends inside a message");
        }
        return bytes;
    }

    private static int readCount(DataInputStream in, int limit) throws IOException {
        int count = in.readInt();
        if (count > limit) {
            throw new IOException("A message claims " + count + " elements");
        }
        return count;
    }

    static Codec oneOf(List<Object> constants) {
        return new Codec((out, value) -> out.writeByte(constants.indexOf(value)), (in, depth) -> {
            int index = in.readUnsignedByte();
            if (index >= constants.size()) {
                throw new IOException("Unknown constant " + index);
            }
            return constants.get(index);
        });
    }

    static Codec nullable(Codec present) {
        return new Codec(
                (out, value) -> {
                    out.writeBoolean(value != null);
                    if (value != null) {
                        present.writer.write(out, value);
                    }
                },
                (in, depth) -> in.readBoolean() ? present.reader.read(in, depth) : null);
    }

    static Codec list(Codec element, int limit) {
        return new Codec(
                (out, value) -> {
                    List<?> list = (List<?>) requireNonNull(value);
                    out.writeInt(list.size());
                    for (Object each : list) {
                        element.writer.write(out, each);
                    }
                },
                (in, depth) -> {
                    List<@Nullable Object> list = new ArrayList<>();
                    for (int left = readCount(in, limit); left > 0; left--) {
                        list.add(element.reader.read(in, depth));
                    }
                    return list;
                });
    }

    static Codec map(Codec keys, Codec values, int limit) {
        return new Codec(
                (out, value) -> {
                    Map<?, ?> map = (Map<?, ?>) requireNonNull(value);
                    out.writeInt(map.size());
                    for (Map.Entry<?, ?> entry : map.entrySet()) {
                        keys.writer.write(out, entry.getKey());
                        values.writer.write(out, entry.getValue());
                    }
                },
                (in, depth) -> {
                    Map<@Nullable Object, @Nullable Object> map = new HashMap<>();
                    for (int left = readCount(in, limit); left > 0; left--) {
                        map.put(keys.reader.read(in, depth), values.reader.read(in, depth));
                    }
                    return map;
                });
    }
}
