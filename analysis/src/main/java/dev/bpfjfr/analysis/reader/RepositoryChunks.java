package dev.bpfjfr.analysis.reader;

import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The chunk files of a JFR repository, as one recording. JFR updates a chunk's header at each flush, about once a
 * second, so an unfinished chunk is whole up to the size in its header.
 */
public final class RepositoryChunks extends InputStream {
    /** Other .jfr files may be recordings of different JVMs, which must not be read as one. */
    private static final Pattern CHUNK_NAME = Pattern.compile("\\d{4}(_\\d\\d){5}(_\\d+)?\\.jfr");

    private final Deque<Path> files;

    private InputStream header = InputStream.nullInputStream();
    private @Nullable FileChannel body;
    private long bodyLeft;

    private RepositoryChunks(List<Path> files) {
        this.files = new ArrayDeque<>(files);
    }

    /** Gives no bytes if no chunk has been flushed. */
    public static RepositoryChunks open(Path repository) throws IOException {
        return new RepositoryChunks(chunkFiles(repository));
    }

    static List<Path> chunkFiles(Path directory) throws IOException {
        try (Stream<Path> entries = Files.list(directory)) {
            return entries.filter(entry -> CHUNK_NAME
                            .matcher(String.valueOf(entry.getFileName()))
                            .matches())
                    .filter(entry -> Files.isRegularFile(entry, LinkOption.NOFOLLOW_LINKS))
                    .sorted()
                    .toList();
        }
    }

    @Override
    public int read() throws IOException {
        byte[] one = new byte[1];
        return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
    }

    @Override
    public int read(byte[] into, int offset, int length) throws IOException {
        if (length == 0) {
            return 0;
        }
        while (header.available() == 0 && bodyLeft == 0 && !files.isEmpty()) {
            openChunk(files.remove());
        }
        if (header.available() > 0) {
            return header.read(into, offset, length);
        } else if (body == null || bodyLeft == 0) {
            return -1;
        }
        int read = body.read(ByteBuffer.wrap(into, offset, (int) Math.min(length, bodyLeft)));
        bodyLeft -= Math.max(0, read);
        return read;
    }

    private void openChunk(Path file) throws IOException {
        close();
        try {
            body = FileChannel.open(file, LinkOption.NOFOLLOW_LINKS);
        } catch (NoSuchFileException e) {
            // A running JVM deletes its oldest chunks.
            return;
        }
        // In one read, because a running JVM may be rewriting it.
        ByteBuffer bytes = ByteBuffer.allocate(ChunkHeader.BYTES);
        body.read(bytes);
        if (!bytes.hasRemaining() && ChunkHeader.of(bytes).isFlushed()) {
            // The JDK's parser would wait for the rest of a chunk that is not marked as finished.
            header = new ByteArrayInputStream(
                    bytes.put(ChunkHeader.STATE_AT, ChunkHeader.FINISHED).array());
            bodyLeft = Math.max(0, ChunkHeader.of(bytes).size() - ChunkHeader.BYTES);
        }
    }

    @Override
    public void close() throws IOException {
        if (body != null) {
            body.close();
        }
    }
}
