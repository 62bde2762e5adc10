package dev.bpfjfr.fuzz;

import static org.assertj.core.api.Assertions.assertThatCode;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Locale;
import java.util.stream.Stream;
import org.junit.jupiter.api.Timeout;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Replays the inputs that once crashed or hung a parser. {@code scripts/fuzz} puts them in a folder for each target. */
class FindingsTest {
    static List<Path> findings() throws IOException {
        try (Stream<Path> tree = Files.walk(Path.of("src/test/fuzz"))) {
            return tree.filter(Files::isRegularFile).sorted().toList();
        }
    }

    @ParameterizedTest
    @MethodSource("findings")
    @Timeout(value = 120, threadMode = Timeout.ThreadMode.SEPARATE_THREAD)
    void isAcceptedOrRefused(Path finding) {
        Target target =
                Target.valueOf(finding.getParent().getFileName().toString().toUpperCase(Locale.ROOT));

        assertThatCode(() -> target.run(Files.readAllBytes(finding))).doesNotThrowAnyException();
    }
}
