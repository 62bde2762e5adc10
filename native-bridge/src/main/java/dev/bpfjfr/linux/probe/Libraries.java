package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Spelling;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;

/** Finds the file that a user-space probe names. */
final class Libraries {
    private static final List<String> SYSTEM_DIRECTORIES = List.of(
            "/usr/lib/" + Architecture.current().machine() + "-linux-gnu", "/usr/lib64", "/usr/lib", "/usr/bin");

    private Libraries() {}

    /** A path as it is; else a file that this process has mapped, like {@code libc}; else a system file. */
    static Path resolve(String library) throws BpfException {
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
