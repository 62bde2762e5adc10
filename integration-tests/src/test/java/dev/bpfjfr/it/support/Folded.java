package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import java.util.stream.Stream;

/** Reads what {@code export --format collapsed} writes, as strictly as the flame graph tools do. */
public final class Folded {
    private Folded() {}

    /** The microseconds of each stack. */
    public static Map<String, Long> export(Path directory, Path recording, String... options) throws Exception {
        Map<String, Long> stacks = new HashMap<>();
        for (String line : run(directory, recording, "collapsed", options).split("\n")) {
            // flamegraph.pl would take a number before the last for a second count.
            assertThat(line)
                    .matches("[^\\p{Cc}]+ [1-9]\\d*")
                    .doesNotMatch(".* [\\d.]+ \\d+")
                    .doesNotContain(";;");
            int space = line.lastIndexOf(' ');
            stacks.merge(line.substring(0, space), Long.parseLong(line.substring(space + 1)), Long::sum);
        }
        return stacks;
    }

    static String run(Path directory, Path recording, String format, String... options) throws Exception {
        Child.Result result = new Commands(directory)
                .run(Stream.concat(
                                Stream.of("export", recording, "--format", format, "--output", "exported"),
                                Stream.of(options))
                        .toArray());
        assertThat(result.status()).as(result.err()).isZero();
        return Files.readString(directory.resolve("exported"));
    }
}
