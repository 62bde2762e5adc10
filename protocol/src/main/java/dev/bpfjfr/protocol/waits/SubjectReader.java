package dev.bpfjfr.protocol.waits;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the {@code struct subject} at an index: the file, peer, process or cgroup of a wait. */
public final class SubjectReader {
    private enum TextKind {
        NO_TEXT,
        PLAIN_TEXT,
        WHOLE_PATH,
        PATH_TAIL,
        ENDPOINTS
    }

    private final int kind;
    private final int length;
    private final int text;
    private final EndpointsReader endpoints;
    private final Map<Integer, TextKind> kinds;

    /** The programs cut a name off at this length. */
    private final int longestName;

    public SubjectReader(WaitLayout layout) {
        kind = layout.get("subject.kind");
        length = layout.get("subject.length");
        text = layout.get("subject.text");
        endpoints = new EndpointsReader(layout);
        kinds = layout.matching(TextKind.values(), "");
        longestName = layout.get("MAX_NAME_BYTES") - 1;
    }

    public @Nullable String read(ByteBuffer data, int at) {
        return switch (kinds.getOrDefault(data.getInt(at + kind), TextKind.NO_TEXT)) {
            case NO_TEXT -> null;
            case PLAIN_TEXT -> {
                // The kernel has no name for a pipe but that of its file system.
                String name = names(data, at).stream().findFirst().orElse("");
                yield name.equals("pipefs") ? "pipe" : name;
            }
            case WHOLE_PATH -> data.getInt(at + length) == 0 ? "/" : path(data, at);
            case PATH_TAIL -> "..." + path(data, at);
            // It shares a union with the text.
            case ENDPOINTS -> endpoints.remote(data, at + text);
        };
    }

    /** Each ends at a NUL, or with the text. */
    private List<String> names(ByteBuffer data, int at) {
        byte[] bytes = new byte[data.getInt(at + length)];
        data.get(at + text, bytes);
        return bytes.length == 0 ? List.of() : List.of(new String(bytes, UTF_8).split("\0", 0));
    }

    private String path(ByteBuffer data, int at) {
        StringBuilder path = new StringBuilder();
        for (String name : names(data, at)) {
            path.insert(0, "/" + name + (name.getBytes(UTF_8).length >= longestName ? "..." : ""));
        }
        return path.toString();
    }
}
