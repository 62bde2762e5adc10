package dev.bpfjfr.it.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.zip.GZIPInputStream;

/** The recordings that {@code scripts/make-recordings} made in a guest, each with one fault planted. */
public final class Stored {
    private Stored() {}

    /** The one that has been made since the first release, or else that release's. */
    public static Path recording(String name) {
        Path renewed = Built.ROOT.resolve("integration-tests/src/test/resources/recordings/" + name + ".jfr.gz");
        return Files.exists(renewed) ? renewed : new Released(1).recording(name);
    }

    public static byte[] bytes(String name) throws IOException {
        try (InputStream in = new GZIPInputStream(Files.newInputStream(recording(name)))) {
            return in.readAllBytes();
        }
    }

    /** One recording with the chunks of them all. */
    public static Path joined(Path file, String... names) throws IOException {
        try (OutputStream out = Files.newOutputStream(file)) {
            for (String name : names) {
                out.write(bytes(name));
            }
        }
        return file;
    }
}
