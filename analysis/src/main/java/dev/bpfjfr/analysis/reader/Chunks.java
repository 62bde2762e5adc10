package dev.bpfjfr.analysis.reader;

import java.io.Closeable;
import java.io.DataInputStream;
import java.io.EOFException;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.channels.Channels;
import java.nio.channels.FileChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.io.IOToolkit;

/** Finds the whole chunks of a file or a repository, and holds them for as long as they are read. */
final class Chunks implements Closeable {
    /** What a compressed file unpacks to beyond this goes to a temporary file. */
    private static final long MOST_HEAP_BYTES = 16 << 20;

    interface Bytes {
        ByteBuffer get() throws IOException;
    }

    record Chunk(ChunkHeader header, Bytes bytes) {}

    /** The temporary file could not be written, which is no fault of the recording. */
    static final class NoRoomException extends IOException {
        NoRoomException(IOException cause) {
            super(cause.toString(), cause);
        }
    }

    /** Takes the rest of a chunk whose header has been read. */
    private interface Body {
        Bytes take(ByteBuffer header, int size) throws IOException;
    }

    private final List<Chunk> found = new ArrayList<>();
    private final List<FileChannel> open = new ArrayList<>();
    private @Nullable FileChannel unpacked;
    private long heapBytes;
    private @Nullable String fault;

    /** In the order of the file. Dumps that overlap share chunks, and may have been joined, so some can be copies. */
    List<Chunk> all() {
        return found;
    }

    /** Why the search stopped early, or null if it did not. */
    @Nullable
    String fault() {
        return fault;
    }

    void addFile(Path file) throws IOException {
        FileChannel channel = keep(FileChannel.open(file));
        if (!IOToolkit.isCompressedFile(file.toFile())) {
            addAll(Channels.newInputStream(channel), (header, size) -> skipOver(channel, size));
            return;
        }
        try (InputStream in = IOToolkit.openUncompressedStream(Channels.newInputStream(channel))) {
            addAll(in, (header, size) -> unpack(in, header, size));
        }
    }

    /** JFR updates the header at each flush, so an unfinished chunk is whole up to the size in its header. */
    void addRepositoryFile(Path file) throws IOException {
        try {
            FileChannel channel = keep(FileChannel.open(file, LinkOption.NOFOLLOW_LINKS));
            byte[] header = Channels.newInputStream(channel).readNBytes(ChunkHeader.BYTES);
            if (header.length == ChunkHeader.BYTES
                    && ChunkHeader.of(ByteBuffer.wrap(header)).isFlushed()) {
                add(ByteBuffer.wrap(header), (bytes, size) -> skipOver(channel, size));
            }
        } catch (NoSuchFileException e) {
            // A running JVM deletes its oldest chunks.
        } catch (EOFException e) {
            fault = "it is truncated";
        }
    }

    private FileChannel keep(FileChannel channel) {
        open.add(channel);
        return channel;
    }

    private void addAll(InputStream in, Body body) throws NoRoomException {
        try {
            while (fault == null) {
                byte[] header = in.readNBytes(ChunkHeader.BYTES);
                if (header.length == 0) {
                    return;
                }
                add(ByteBuffer.wrap(header), body);
            }
        } catch (NoRoomException e) {
            throw e;
        } catch (EOFException e) {
            fault = "it is truncated";
        } catch (IOException e) {
            fault = "it is damaged (" + e.getMessage() + ")";
        }
    }

    private void add(ByteBuffer bytes, Body body) throws IOException {
        if (!ChunkHeader.beginsWithMagic(bytes)) {
            fault = found.isEmpty()
                    ? "it is not a recording"
                    : found.get(found.size() - 1).header.finished()
                            ? "it goes on with bytes that are no chunk"
                            : "its last chunk is unfinished, and was read up to its last flush";
            return;
        } else if (ChunkHeader.isOfJdk8(bytes)) {
            fault = "it is in the format of JDK 8, on which bpfjfr does not run";
            return;
        } else if (bytes.limit() < ChunkHeader.BYTES) {
            throw new EOFException();
        }
        ChunkHeader header = ChunkHeader.of(bytes);
        if (header.size() < ChunkHeader.BYTES || header.size() > Integer.MAX_VALUE) {
            fault = "it is damaged (a chunk claims " + header.size() + " bytes)";
        } else if (!header.isFlushed()) {
            fault = "it ends in a chunk to which the JVM had flushed nothing";
        } else {
            found.add(new Chunk(header, body.take(bytes, (int) header.size())));
        }
    }

    private static Bytes skipOver(FileChannel channel, int size) throws IOException {
        long start = channel.position() - ChunkHeader.BYTES;
        if (start + size > channel.size()) {
            throw new EOFException();
        }
        channel.position(start + size);
        return mapped(channel, start, size);
    }

    /** Outside the heap, so that a chunk may be of any size. */
    private static Bytes mapped(FileChannel channel, long start, int size) {
        return () -> channel.map(FileChannel.MapMode.READ_ONLY, start, size);
    }

    private Bytes unpack(InputStream in, ByteBuffer header, int size) throws IOException {
        heapBytes += size;
        if (heapBytes <= MOST_HEAP_BYTES) {
            byte[] whole = new byte[size];
            header.get(0, whole, 0, ChunkHeader.BYTES);
            new DataInputStream(in).readFully(whole, ChunkHeader.BYTES, size - ChunkHeader.BYTES);
            return () -> ByteBuffer.wrap(whole);
        }
        FileChannel file = append(header);
        byte[] block = new byte[1 << 16];
        for (int left = size - ChunkHeader.BYTES; left > 0; left -= block.length) {
            int length = Math.min(left, block.length);
            new DataInputStream(in).readFully(block, 0, length);
            append(ByteBuffer.wrap(block, 0, length));
        }
        return mapped(file, file.position() - size, size);
    }

    private FileChannel append(ByteBuffer bytes) throws NoRoomException {
        try {
            if (unpacked == null) {
                unpacked = keep(FileChannel.open(
                        Files.createTempFile("bpfjfr", ".jfr"),
                        StandardOpenOption.READ,
                        StandardOpenOption.WRITE,
                        StandardOpenOption.DELETE_ON_CLOSE));
            }
            while (bytes.hasRemaining()) {
                unpacked.write(bytes);
            }
            return unpacked;
        } catch (IOException e) {
            throw new NoRoomException(e);
        }
    }

    @Override
    public void close() throws IOException {
        for (FileChannel channel : open) {
            channel.close();
        }
    }
}
