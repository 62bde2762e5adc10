package dev.bpfjfr.it.support;

import dev.bpfjfr.it.apps.MadeUp;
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

    private static final int CHUNK_SIZE_AT = 8;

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
        return repeated(file, bytes(name), times, TimeUnit.MINUTES.toNanos(1));
    }

    /** A recording of any number of chunks, repeated so many nanoseconds apart. */
    public static Path repeated(Path file, byte[] recording, int times, long nanos) throws IOException {
        ByteBuffer chunks = ByteBuffer.wrap(recording);
        try (OutputStream out = Files.newOutputStream(file)) {
            for (int i = 0; i < times; i++) {
                out.write(recording);
                for (int at = 0; at < recording.length; at += (int) chunks.getLong(at + CHUNK_SIZE_AT)) {
                    chunks.putLong(at + CHUNK_START_AT, chunks.getLong(at + CHUNK_START_AT) + nanos);
                }
            }
        }
        return file;
    }

    /** The recording that {@link MadeUp} writes. */
    public static Path madeUp(Path directory) throws Exception {
        new Jvm(Jdk.V17, directory).main(MadeUp.class).run("made-up.jfr").quietOutput();
        return directory.resolve("made-up.jfr");
    }
}
