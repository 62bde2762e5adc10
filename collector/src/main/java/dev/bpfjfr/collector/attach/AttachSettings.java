package dev.bpfjfr.collector.attach;

import dev.bpfjfr.collector.core.Feature;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Path;
import java.util.List;
import java.util.function.LongFunction;

/**
 * What the user asked of {@code attach}.
 *
 * @param jvmOptions the options as text, for the JVM to parse
 * @param file where a recording that the JVM hands over is written, given the JVM's pid
 * @param allowsRecording whether the JVM may start a recording for this session
 * @param requiresRecording whether it must
 * @param strict whether to detach if a feature that the options name does not start
 */
public record AttachSettings(
        List<Feature> features,
        String jvmOptions,
        LongFunction<Path> file,
        boolean allowsRecording,
        boolean requiresRecording,
        boolean strict,
        RepositoryReader repositoryReader) {
    /** The collector knows nothing of JFR's formats. */
    public interface RepositoryReader {
        /** The chunks in a JFR repository, as one recording. It follows no symbolic link in the directory. */
        InputStream open(Path repository) throws IOException;
    }
}
