package dev.bpfjfr.protocol.layout;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Fills one record of a layout from {@link Layout#of}. Fields that are not set are absent. */
public final class RecordWriter {
    private final Layout layout;
    private final int fixedBytes;
    private ByteBuffer bytes;

    public RecordWriter(Layout layout) {
        this.layout = layout;
        fixedBytes = fixedBytes(layout);
        bytes = ByteBuffer.allocate(fixedBytes + 128).order(LITTLE_ENDIAN);
        clear();
    }

    /** Goes on with a copy of a record that another writer has finished. */
    public RecordWriter(Layout layout, ByteBuffer data, int offset, int length) {
        this.layout = layout;
        fixedBytes = fixedBytes(layout);
        bytes = ByteBuffer.allocate(length).order(LITTLE_ENDIAN).put(data.slice(offset, length));
    }

    private static int fixedBytes(Layout layout) {
        int fixed = 0;
        for (Field field : layout.fields()) {
            fixed = Math.max(fixed, offset(field) + field.shape().bits() / Byte.SIZE);
        }
        return fixed;
    }

    /** Begins another record in the same memory, which overwrites what {@link #finish} returned. */
    public RecordWriter clear() {
        Arrays.fill(bytes.array(), 0, fixedBytes, (byte) 0);
        bytes.position(fixedBytes);
        for (Field field : layout.fields()) {
            if (field.shape() instanceof Shape.Text) {
                bytes.putLong(offset(field), -1);
            } else if (field.shape() instanceof Shape.Int integer) {
                putNumber(field, -1L << (integer.bits() - 1));
            }
        }
        return this;
    }

    public RecordWriter set(Field field, @Nullable Number value) {
        if (value != null) {
            putNumber(placed(field), value.longValue());
        }
        return this;
    }

    public RecordWriter set(Field field, boolean value) {
        bytes.put(offset(placed(field)), (byte) (value ? 1 : 0));
        return this;
    }

    public RecordWriter set(Field field, @Nullable String value) {
        if (value != null) {
            byte[] text = value.getBytes(UTF_8);
            if (bytes.remaining() < text.length) {
                bytes = ByteBuffer.allocate(bytes.capacity() + text.length)
                        .order(LITTLE_ENDIAN)
                        .put(bytes.flip());
            }
            int at = offset(placed(field));
            bytes.putInt(at, bytes.position())
                    .putInt(at + Integer.BYTES, text.length)
                    .put(text);
        }
        return this;
    }

    /** The record, from index 0 to the limit. */
    public ByteBuffer finish() {
        return bytes.slice(0, bytes.position()).order(LITTLE_ENDIAN);
    }

    private void putNumber(Field field, long value) {
        if (field.shape().bits() == Long.SIZE) {
            bytes.putLong(offset(field), value);
        } else {
            bytes.putInt(offset(field), (int) value);
        }
    }

    private Field placed(Field wanted) {
        for (int i = 0; i < layout.fields().size(); i++) {
            if (layout.fields().get(i).name().equals(wanted.name())) {
                return layout.fields().get(i);
            }
        }
        throw new IllegalArgumentException(layout.name() + " has no field " + wanted.name());
    }

    private static int offset(Field field) {
        return field.bitOffset() / Byte.SIZE;
    }
}
