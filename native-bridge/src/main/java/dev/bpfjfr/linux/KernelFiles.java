package dev.bpfjfr.linux;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.ByteArrayOutputStream;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the small text files of /proc and /sys, which may be absent or vanish at any time. */
public final class KernelFiles {
    private KernelFiles() {}

    /** The file's text without its final newline, or null if it cannot be read. */
    public static @Nullable String text(String path) {
        try (InputStream in = Files.newInputStream(Path.of(path))) {
            // Not Files.readString: it can read a file in pieces, and a sysctl returns data only at offset 0.
            ByteArrayOutputStream bytes = new ByteArrayOutputStream();
            in.transferTo(bytes);
            String text = bytes.toString(UTF_8);
            return text.endsWith("\n") ? text.substring(0, text.length() - 1) : text;
        } catch (IOException | InvalidPathException e) {
            return null;
        }
    }

    public static List<String> lines(String path) {
        String text = text(path);
        // Not String.lines(), which also splits at a carriage return. A file or thread name that contains one could
        // then forge a line.
        return text == null || text.isEmpty() ? List.of() : List.of(text.split("\n", -1));
    }

    /** The "key: value" lines of a status file; empty if it cannot be read. */
    public static Map<String, String> fields(String path) {
        Map<String, String> fields = new HashMap<>();
        for (String line : lines(path)) {
            int colon = line.indexOf(':');
            if (colon > 0) {
                fields.put(line.substring(0, colon), line.substring(colon + 1).strip());
            }
        }
        return fields;
    }

    public static @Nullable String link(String path) {
        try {
            return Files.readSymbolicLink(Path.of(path)).toString();
        } catch (IOException e) {
            return null;
        }
    }

    /** The sorted names in a directory; empty if it cannot be read. */
    public static List<String> names(String directory) {
        String[] names = new File(directory).list();
        return names == null ? List.of() : Arrays.stream(names).sorted().toList();
    }
}
