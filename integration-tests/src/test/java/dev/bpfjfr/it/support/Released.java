package dev.bpfjfr.it.support;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Collection;
import java.util.List;
import java.util.TreeSet;
import java.util.stream.Stream;

/** What users have of a released format version: its files, and lists of its names. Nothing in its folder may change. */
public record Released(int version) {
    private static final Path ALL = Built.ROOT.resolve("integration-tests/src/test/resources/released");

    public static Stream<Released> all() {
        return Stream.of(new Released(1));
    }

    public Path file(String name) {
        return ALL.resolve(version + "/" + name);
    }

    public Path recording(String name) {
        return file("recordings/" + name + ".jfr.gz");
    }

    /** The lines of a list, less its comments. */
    public List<String> lines(String list) throws IOException {
        return Files.readAllLines(file(list)).stream()
                .filter(line -> !line.startsWith("#"))
                .toList();
    }

    /** Saves this build's lines of a list, for the folder of the next release, and returns them. */
    public static Collection<String> present(String list, Collection<String> lines) throws IOException {
        Path folder = Files.createDirectories(Built.TEST_CLASSES.resolveSibling("next-release"));
        Files.write(folder.resolve(list), new TreeSet<>(lines));
        return lines;
    }
}
