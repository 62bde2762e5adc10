package dev.bpfjfr.it.servers;

import dev.bpfjfr.it.support.Child;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;

/** Three busy processes for each CPU, at the same priority as everything else. */
public final class Neighbours {
    /** They also end when the JVM of the tests does. */
    private static final String SCRIPT = """
            for i in $(seq $((3 * $(nproc)))); do
                (while kill -0 $PPID; do :; done) &
            done
            echo busy
            wait
            """;

    private Neighbours() {}

    public static Child start(Path directory) throws IOException {
        return new Child(directory, List.of("sh", "-c", SCRIPT));
    }
}
