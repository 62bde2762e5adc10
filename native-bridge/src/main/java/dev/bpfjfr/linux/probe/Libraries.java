package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.elf.Binary;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds the file that a user-space probe names. */
final class Libraries {
    private static final List<String> SYSTEM_DIRECTORIES = List.of(
            "/usr/lib/" + Architecture.current().machine() + "-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/bin");

    /** A probe's target, split after its {@code LIB}. */
    record Target(String library, Binary binary, String rest) {}

    /** A pattern asks for the same library many times in a row. */
    private static WeakReference<@Nullable Binary> recent = new WeakReference<>(null);

    private Libraries() {}

    /** @param parts how many colon-separated parts follow the library, whose path may have colons of its own */
    static synchronized Target split(String target, int parts) throws BpfException {
        int colon = target.length();
        for (int i = 0; i < parts; i++) {
            colon = target.lastIndexOf(':', colon - 1);
        }
        if (colon < 1) {
            throw new BpfException(
                    "probe " + target, "it names no library", "Start it with a path, or a name like libc.");
        }
        Path path = resolve(target.substring(0, colon));
        Binary binary = recent.get();
        binary = binary != null && binary.path().equals(path) ? binary : Binary.read(path);
        recent = new WeakReference<>(binary);
        return new Target(target.substring(0, colon), binary, target.substring(colon + 1));
    }

    /** A path as it is; else a file that this process has mapped, like {@code libc}; else a system file. */
    private static Path resolve(String library) throws BpfException {
        if (library.contains("/")) {
            if (!Files.isRegularFile(Path.of(library))) {
                throw new BpfException("probe " + library, "there is no file " + library, "Check the path.");
            }
            return Path.of(library).toAbsolutePath();
        }
        List<Path> mapped = mapped();
        Pattern name = Pattern.compile(Pattern.quote(library) + "((-[\\d.]+)?\\.so)?(\\.\\d+)*");
        return Stream.concat(
                        mapped.stream()
                                .filter(path -> name.matcher(fileName(path)).matches()),
                        SYSTEM_DIRECTORIES.stream().map(directory -> Path.of(directory, library)))
                .filter(Files::isRegularFile)
                .findFirst()
                .orElseThrow(() -> new BpfException(
                        "probe " + library,
                        "the JVM has mapped no library called '" + library + "'",
                        Spelling.didYouMean(
                                        library,
                                        mapped.stream().map(Libraries::stem).toList()) + "Give its path."));
    }

    private static List<Path> mapped() {
        return KernelFiles.lines("/proc/self/maps").stream()
                .filter(line -> line.contains(" r-xp ") && line.contains("/"))
                .map(line -> Path.of(line.substring(line.indexOf('/'))))
                .distinct()
                .toList();
    }

    private static String stem(Path path) {
        return fileName(path).replaceFirst("\\.so.*", "");
    }

    private static String fileName(Path path) {
        return String.valueOf(path.getFileName());
    }
}
