package dev.bpfjfr.it.support;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.zip.GZIPInputStream;

/** The recordings that {@code scripts/make-recordings} made in a guest, each with one fault planted. */
public final class Stored {
    /** Where a JFR chunk's header has its start time, in nanoseconds. */
    public static final int CHUNK_START_AT = 32;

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

    /** A recording of one chunk, repeated once a minute. */
    public static Path repeated(Path file, String name, int times) throws IOException {
        ByteBuffer chunk = ByteBuffer.wrap(bytes(name));
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < times; i++) {
                out.write(chunk.array());
                chunk.putLong(CHUNK_START_AT, chunk.getLong(CHUNK_START_AT) + TimeUnit.MINUTES.toNanos(1));
            }
        }
        return file;
    }
}
