package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.CStrings;
import java.nio.ByteBuffer;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code struct subject}: the file, peer or cgroup of a stall. */
final class SubjectReader {
    private enum TextKind {
        NO_TEXT,
        PLAIN_TEXT,
        WHOLE_PATH,
        PATH_TAIL,
        ENDPOINTS
    }

    private final CMember kind;
    private final CMember length;
    private final CMember text;
    private final EndpointsReader endpoints;
    private final Map<Integer, TextKind> kinds;

    /** The programs cut a name off at this length. */
    private final int longestName;

    SubjectReader(CMember subject, CTypes types) {
        kind = subject.member("kind");
        length = subject.member("length");
        text = subject.member("text");
        endpoints = new EndpointsReader(subject.member("endpoints"));
        kinds = kind.asEnum().matching(TextKind.values());
        longestName = types.enumeration("stall_limit").value("MAX_NAME_BYTES") - 1;
    }

    @Nullable
    String read(ByteBuffer data, int base) {
        int at = base + text.offset();
        int bytes = length.readInt(data, base);
        return switch (kinds.getOrDefault(kind.readInt(data, base), TextKind.NO_TEXT)) {
            case NO_TEXT -> null;
            case PLAIN_TEXT -> {
                // The kernel has no name for a pipe but that of its file system.
                String name = CStrings.read(data, at, bytes);
                yield name.equals("pipefs") ? "pipe" : name;
            }
            case WHOLE_PATH -> bytes == 0 ? "/" : path(data, at, bytes);
            case PATH_TAIL -> "..." + path(data, at, bytes);
            case ENDPOINTS -> endpoints.remote(data, base);
        };
    }

    private String path(ByteBuffer data, int start, int bytes) {
        StringBuilder path = new StringBuilder();
        int from = start;
        for (int at = start; at < start + bytes; at++) {
            if (data.get(at) == 0) {
                path.insert(0, "/" + CStrings.read(data, from, at - from) + (at - from == longestName ? "..." : ""));
                from = at + 1;
            }
        }
        return path.toString();
    }
}
