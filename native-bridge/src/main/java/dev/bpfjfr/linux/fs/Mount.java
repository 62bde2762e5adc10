package dev.bpfjfr.linux.fs;

import dev.bpfjfr.linux.KernelFiles;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line of /proc/self/mountinfo.
 *
 * @param root the directory of the file system that appears at {@code point}
 * @param options those of the file system, which for a cgroup hierarchy name its controllers
 */
public record Mount(String id, String device, String root, String point, List<String> options) {
    private static final Pattern ESCAPE = Pattern.compile("\\\\([0-7]{3})");

    public static List<Mount> ofType(String type) {
        String marker = " - " + type + " ";
        return KernelFiles.lines("/proc/self/mountinfo").stream()
                .filter(line -> line.startsWith(marker, line.indexOf(" - ")))
                .map(line -> line.split(" ", -1))
                .map(words -> new Mount(
                        words[0],
                        words[2],
                        unescape(words[3]),
                        unescape(words[4]),
                        List.of(words[words.length - 1].split(",", -1))))
                .toList();
    }

    private static String unescape(String path) {
        return ESCAPE.matcher(path)
                .replaceAll(octal -> Matcher.quoteReplacement(Character.toString(Integer.parseInt(octal.group(1), 8))));
    }

    /** Null if it cannot be opened, or another mount hides it. */
    public @Nullable Directory open() {
        Directory directory = Directory.open(point);
        if (directory != null
                && !id.equals(KernelFiles.fields("/proc/self/fdinfo/" + directory.descriptor())
                        .get("mnt_id"))) {
            directory.close();
            return null;
        }
        return directory;
    }
}
