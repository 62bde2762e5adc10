package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.elf.Binary;
import dev.bpfjfr.linux.process.Tracee;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Path;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the file that a user-space probe names. */
final class Libraries {
    private static final List<String> SYSTEM_DIRECTORIES = List.of(
            "/usr/lib/" + Architecture.current().machine() + "-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/bin");

    /**
     * A probe's target, split after its {@code LIB}.
     *
     * @param file where this process can open the binary
     */
    record Target(String library, Binary binary, Path file, String rest) {}

    private record Found(Path path, Path file) {}

    private record Parsed(Found found, Binary binary) {}

    /** A weak cache of the last parsed library, since a wildcard pattern looks up the same one many times in a row. */
    private static WeakReference<@Nullable Parsed> recent = new WeakReference<>(null);

    private Libraries() {}

    /** @param parts how many colon-separated parts follow the library, whose path may have colons of its own */
    static synchronized Target split(String target, int parts, Tracee tracee) throws BpfException {
        int colon = target.length();
        for (int i = 0; i < parts; i++) {
            colon = target.lastIndexOf(':', colon - 1);
        }
        if (colon < 1) {
            throw new BpfException(
                    "probe " + target, "it names no library", "Start it with a path, or a name like libc.");
        }
        Found found = resolve(target.substring(0, colon), tracee);
        Parsed parsed = recent.get();
        if (parsed == null || !parsed.found.equals(found)) {
            parsed = new Parsed(found, Binary.read(found.path, found.file));
            recent = new WeakReference<>(parsed);
        }
        return new Target(target.substring(0, colon), parsed.binary, found.file, target.substring(colon + 1));
    }

    /**
     * A name with a slash is a path in the JVM's file system. A bare name, like {@code libc}, is looked up among the
     * JVM's mapped files and then in the system directories.
     */
    private static Found resolve(String library, Tracee tracee) throws BpfException {
        Map<Path, String> mapped = mapped(tracee);
        if (library.contains("/")) {
            try {
                Path path = tracee.isSelf() ? Path.of(library).toAbsolutePath() : Path.of(library);
                return new Found(path, tracee.openablePath(path, mapped.get(path)));
            } catch (IOException e) {
                throw new BpfException("probe " + library, String.valueOf(e.getMessage()), "Check the path.");
            }
        }
        Pattern name = Pattern.compile(Pattern.quote(library) + "((-[\\d.]+)?\\.so)?(\\.\\d+)*");
        Stream<Path> candidates = Stream.concat(
                mapped.keySet().stream()
                        .filter(path -> name.matcher(fileName(path)).matches()),
                SYSTEM_DIRECTORIES.stream().map(directory -> Path.of(directory, library)));
        for (Path candidate : candidates.toList()) {
            try {
                return new Found(candidate, tracee.openablePath(candidate, mapped.get(candidate)));
            } catch (IOException e) {
                if (!tracee.isSelf() && mapped.containsKey(candidate)) {
                    throw new BpfException(
                            "probe " + library, String.valueOf(e.getMessage()), "Run as root, or grant CAP_SYS_ADMIN.");
                }
            }
        }
        throw new BpfException(
                "probe " + library,
                "the JVM has mapped no library called '" + library + "'",
                Spelling.didYouMean(
                                library,
                                mapped.keySet().stream().map(Libraries::stem).toList()) + "Give its path.");
    }

    /** The files that the JVM has mapped executable, each with the address range of that mapping. */
    private static Map<Path, String> mapped(Tracee tracee) {
        Map<Path, String> ranges = new LinkedHashMap<>();
        for (String line : KernelFiles.lines(tracee.proc("maps"))) {
            if (line.contains(" r-xp ") && line.contains("/")) {
                // The names in /proc/PID/map_files have no leading zeros, unlike the ranges in /proc/PID/maps.
                ranges.putIfAbsent(
                        Path.of(line.substring(line.indexOf('/'))),
                        line.substring(0, line.indexOf(' ')).replaceAll("\\b0+", ""));
            }
        }
        return ranges;
    }

    private static String stem(Path path) {
        return fileName(path).replaceFirst("\\.so.*", "");
    }

    private static String fileName(Path path) {
        return String.valueOf(path.getFileName());
    }
}
