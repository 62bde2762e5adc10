package dev.bpfjfr.collector.attach;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.protocol.messages.Replies;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.StandardOpenOption;
import org.jspecify.annotations.Nullable;

/** The recording that the JVM hands over. It takes the place of an existing file only once it is whole. */
final class ReceivedFile implements Resource {
    /** Twice the size limit of the JVM's recording. */
    private static final long MAX_BYTES = 500L << 20;

    private final Path file;
    private @Nullable Path part;
    private @Nullable OutputStream out;
    private long size;
    private volatile boolean whole;

    ReceivedFile(Path file) {
        this.file = file.toAbsolutePath();
    }

    /** Finds out now, and not after an hour of recording. */
    void requireWritable() throws BpfException {
        try {
            if (Files.isDirectory(file)) {
                throw new IOException("it is a directory");
            }
            Files.delete(newPart());
        } catch (IOException e) {
            String cause = e instanceof NoSuchFileException
                    ? "there is no directory " + file.getParent()
                    : e instanceof AccessDeniedException
                            ? "this user may not write there"
                            : String.valueOf(e.getMessage());
            // Root is refused only where its capabilities were dropped, as in a container.
            String remedy = e instanceof AccessDeniedException
                    ? "Choose another file=, grant CAP_DAC_OVERRIDE, or add record=off."
                    : "Choose another file=, or add record=off.";
            throw new BpfException("write the recording to " + file, cause, remedy);
        }
    }

    /** With mode 0600, and a name that nobody could have planted a link at. */
    private Path newPart() throws IOException {
        return Files.createTempFile(requireNonNull(file.getParent()), file.getFileName() + ".", ".part");
    }

    /** An empty block ends the file. */
    synchronized void add(ByteBuffer bytes) throws IOException {
        byte[] block = new byte[bytes.limit()];
        bytes.get(0, block);
        size += block.length;
        if (whole || size > MAX_BYTES) {
            throw new IOException("it sent more of a recording than it was asked for");
        } else if (out == null) {
            part = newPart();
            out = Files.newOutputStream(part, StandardOpenOption.WRITE, LinkOption.NOFOLLOW_LINKS);
        }
        out.write(block);
        if (block.length == 0 && size > 0) {
            out.close();
            Files.move(requireNonNull(part), file, StandardCopyOption.ATOMIC_MOVE);
            whole = true;
        }
    }

    /** Drops what has arrived so far, and takes the recording from elsewhere. Returns false if that is empty. */
    synchronized boolean replaceWith(InputStream in) throws IOException {
        close();
        size = 0;
        byte[] block;
        do {
            block = in.readNBytes(Replies.MAX_BLOCK);
            add(ByteBuffer.wrap(block));
        } while (block.length > 0);
        return whole;
    }

    boolean isWhole() {
        return whole;
    }

    @Override
    public String toString() {
        return file.toString();
    }

    @Override
    public synchronized void close() {
        try (OutputStream unfinished = out) {
            out = null;
        } catch (IOException e) {
            // It is about to be deleted.
        }
        if (part != null && !whole) {
            part.toFile().delete();
        }
    }
}
