package dev.bpfjfr.protocol.layout;

import com.google.gson.stream.JsonWriter;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.util.HexFormat;
import java.util.function.LongFunction;
import org.jspecify.annotations.Nullable;

/** Renders a value that JFR has no field type for as text. One thread at a time may use a reader. */
public final class TextReader {
    private final Shape shape;
    private final int bitOffset;
    private final StringCache strings = new StringCache();

    private final LongFunction<@Nullable String> javaStacks;

    public TextReader(Shape shape, int bitOffset) {
        this(shape, bitOffset, id -> null);
    }

    /** @param javaStacks the text of each {@link Shape.JavaStack} */
    public TextReader(Shape shape, int bitOffset, LongFunction<@Nullable String> javaStacks) {
        this.javaStacks = javaStacks;
        this.shape = shape;
        this.bitOffset = bitOffset;
    }

    /** The text, or null if the record does not hold the value. Arrays and structs are JSON. */
    public @Nullable String read(ByteBuffer data, int start, int end) {
        return read(shape, data, start, end, bitOffset);
    }

    /** The same value as part of a JSON document, in which text is quoted. */
    public void writeJson(JsonWriter json, ByteBuffer data, int start, int end) throws IOException {
        write(json, shape, data, start, end, bitOffset);
    }

    private @Nullable String read(Shape value, ByteBuffer data, int start, int end, int bit) {
        if (value instanceof Shape.Constant constant) {
            return constant.text();
        } else if (!Numbers.holds(start, end, bit, value instanceof Shape.Located ? value.bits() : 0)) {
            return null;
        } else if (value instanceof Shape.Located located) {
            int at = start + bit / Byte.SIZE;
            int from = (located.fromMember() ? at + Integer.BYTES : start) + data.getChar(at);
            int to = from + data.getChar(at + Short.BYTES);
            return to > end ? null : read(located.content(), data, from, to, 0);
        } else if (value instanceof Shape.Array || value instanceof Shape.Struct) {
            return Json.text(json -> write(json, value, data, start, end, bit));
        }
        return scalar(value, data, start, end, bit);
    }

    private @Nullable String scalar(Shape value, ByteBuffer data, int start, int end, int bit) {
        int at = start + bit / Byte.SIZE;
        if (value instanceof Shape.Chars chars) {
            int limit = chars.length() == 0 ? end : Math.min(end, at + chars.length());
            return at > end ? null : terminated(data, at, limit);
        } else if (!Numbers.holds(start, end, bit, value.bits())) {
            return null;
        } else if (value instanceof Shape.Text) {
            int from = data.getInt(at);
            int length = data.getInt(at + Integer.BYTES);
            return from < 0 || length < 0 || length > end - start - from
                    ? null
                    : strings.get(data, start + from, length);
        } else if (value instanceof Shape.JavaStack) {
            return data.getLong(at) == 0 ? null : javaStacks.apply(data.getLong(at));
        } else if (value instanceof Shape.Enumeration choice) {
            Shape.Int storage = choice.storage();
            String name = choice.names().get(Numbers.read(data, start, end, bit, storage.bits(), storage.signed()));
            return name != null ? name : scalar(storage, data, start, end, bit);
        } else if (value instanceof Shape.Int integer) {
            return Numbers.readWide(data, start, end, bit, integer).toString();
        } else if (value instanceof Shape.Bool) {
            return Boolean.toString(Numbers.read(data, start, end, bit, value.bits(), false) != 0);
        } else if (value instanceof Shape.Real) {
            return value.bits() == Float.SIZE ? Float.toString(data.getFloat(at)) : Double.toString(data.getDouble(at));
        }
        byte[] bytes = new byte[end - at];
        data.get(at, bytes);
        return HexFormat.of().formatHex(bytes);
    }

    private String terminated(ByteBuffer data, int at, int limit) {
        int nul = at;
        while (nul < limit && data.get(nul) != 0) {
            nul++;
        }
        return strings.get(data, at, nul - at);
    }

    private void write(JsonWriter json, Shape value, ByteBuffer data, int start, int end, int bit) throws IOException {
        if (value instanceof Shape.Array array) {
            int stride = array.element().bits();
            json.beginArray();
            for (int i = 0; i < array.length() || array.length() == 0; i++) {
                if (!Numbers.holds(start, end, bit + i * stride, stride)) {
                    break;
                }
                write(json, array.element(), data, start, end, bit + i * stride);
            }
            json.endArray();
        } else if (value instanceof Shape.Struct struct) {
            json.beginObject();
            for (Shape.Member member : struct.members()) {
                write(json.name(member.name()), member.shape(), data, start, end, bit + member.bitOffset());
            }
            json.endObject();
        } else {
            String text = scalar(value, data, start, end, bit);
            if (text != null && isBare(value, text)) {
                json.jsonValue(text);
            } else {
                json.value(text);
            }
        }
    }

    private static boolean isBare(Shape value, String text) {
        // JSON has no NaN or infinity, so those stay strings.
        return value instanceof Shape.Int
                || value instanceof Shape.Bool
                || (value instanceof Shape.Real && Double.isFinite(Double.parseDouble(text)));
    }
}
