package dev.bpfjfr.linux.net;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.CStrings;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** A run of netlink attributes. One that is missing reads as empty, 0 or "". */
public final class Attributes {
    private static final int HEADER_BYTES = 4;
    private static final int TYPE_MASK = 0x3fff;
    private static final int ANY_TYPE = -1;
    private static final Attributes NONE = new Attributes(ByteBuffer.allocate(0), 0);

    private final ByteBuffer bytes;

    /** Those from {@code offset} to the buffer's limit. */
    public Attributes(ByteBuffer buffer, int offset) {
        bytes = buffer.slice(offset, buffer.limit() - offset).order(LITTLE_ENDIAN);
    }

    static int aligned(int length) {
        return (length + 3) & ~3;
    }

    public Attributes nested(int type) {
        List<Attributes> found = payloads(type);
        return found.isEmpty() ? NONE : found.get(0);
    }

    /** The members of a list, whose types are only their positions. */
    public List<Attributes> items() {
        return payloads(ANY_TYPE);
    }

    public int integer(int type) {
        ByteBuffer payload = nested(type).bytes;
        return payload.limit() < Integer.BYTES ? 0 : payload.getInt(0);
    }

    public String text(int type) {
        ByteBuffer payload = nested(type).bytes;
        return CStrings.read(payload, 0, payload.limit());
    }

    private List<Attributes> payloads(int type) {
        List<Attributes> found = new ArrayList<>();
        for (int at = 0; at + HEADER_BYTES <= bytes.limit(); ) {
            int length = Short.toUnsignedInt(bytes.getShort(at));
            if (length < HEADER_BYTES || length > bytes.limit() - at) {
                break;
            } else if (type == ANY_TYPE || (bytes.getShort(at + Short.BYTES) & TYPE_MASK) == type) {
                found.add(new Attributes(bytes.slice(at, length), HEADER_BYTES));
            }
            at += aligned(length);
        }
        return found;
    }
}
