package dev.bpfjfr.jfr.hotspot;

import com.sun.jna.Memory;
import com.sun.jna.Native;
import com.sun.jna.Platform;
import com.sun.jna.Pointer;
import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.util.Arrays;
import java.util.Comparator;
import org.jspecify.annotations.Nullable;

/**
 * Preallocates disk space past the end of the chunk file that JFR is writing. HotSpot aborts the process if a write to
 * the chunk finds the disk full; the reserve leaves room to finish the chunk. One thread at a time may use it.
 */
public final class ChunkReserve implements AutoCloseable {
    /** More than JFR's buffers hold by default. */
    private static final long BYTES = 16 << 20;

    private static final int SIZE_AT = 8;
    private static final int STATE_AT = 64;
    private static final int FINISHED = 0;
    private static final int UNFINISHED = -1;
    private static final int UNREADABLE = -2;

    private static final long OPENAT = Platform.isARM() ? 56 : 257;
    private static final long CLOSE = Platform.isARM() ? 57 : 3;
    private static final long FTRUNCATE = Platform.isARM() ? 46 : 77;
    private static final long FALLOCATE = Platform.isARM() ? 47 : 285;
    private static final long AT_FDCWD = -100;
    private static final long WRITE_ONLY_CLOEXEC = 1 | 0x80000;
    private static final long KEEP_SIZE = 1;

    private @Nullable File chunk;
    private long fd = -1;
    private long reservedUpTo;

    /**
     * Switches to JFR's current chunk file if it has rotated, and extends the reserve. A failure of fallocate(2), for
     * lack of space or of support, is ignored.
     */
    public void renew(File repository) {
        if (chunk != null && (finishedSize(chunk) >= 0 || !chunk.exists())) {
            close();
        }
        if (chunk == null) {
            open(repository);
        }
        long size = chunk == null ? 0 : chunk.length();
        // Allocates an eighth more than is needed, so that most calls can skip fallocate(2).
        long end = size + BYTES + BYTES / 8;
        if (chunk != null
                && size + BYTES > reservedUpTo
                && OwnProcess.syscall(FALLOCATE, fd, KEEP_SIZE, size, end - size, 0, 0) == 0) {
            reservedUpTo = end;
        }
    }

    private void open(File repository) {
        File[] chunks = repository.listFiles((directory, name) -> name.endsWith(".jfr"));
        File newest = Arrays.stream(chunks == null ? new File[0] : chunks)
                .sorted(Comparator.comparing(File::getName).reversed())
                .filter(file -> finishedSize(file) == UNFINISHED)
                .findFirst()
                .orElse(null);
        if (newest != null) {
            byte[] path = Native.toByteArray(newest.getPath());
            try (Memory text = new Memory(path.length)) {
                text.write(0, path, 0, path.length);
                fd = OwnProcess.syscall(OPENAT, AT_FDCWD, Pointer.nativeValue(text), WRITE_ONLY_CLOEXEC, 0, 0, 0);
            }
            chunk = fd < 0 ? null : newest;
        }
    }

    /** The chunk's final size. Negative if its header does not yet mark it as finished, or cannot be read. */
    private static long finishedSize(File chunk) {
        try (InputStream in = Files.newInputStream(chunk.toPath())) {
            ByteBuffer header = ByteBuffer.wrap(in.readNBytes(STATE_AT + 1));
            // JFR does not update the header atomically, so a size that differs from the file's is stale.
            boolean finished = header.limit() > STATE_AT
                    && header.get(STATE_AT) == FINISHED
                    && header.getLong(SIZE_AT) == chunk.length();
            return finished ? header.getLong(SIZE_AT) : UNFINISHED;
        } catch (IOException e) {
            return UNREADABLE;
        }
    }

    /** Closes the file. If the chunk is finished, this also frees the unused part of the reserve. */
    @Override
    public void close() {
        if (chunk != null) {
            long size = finishedSize(chunk);
            if (size >= 0) {
                OwnProcess.syscall(FTRUNCATE, fd, size, 0, 0, 0, 0);
            }
            OwnProcess.syscall(CLOSE, fd, 0, 0, 0, 0, 0);
        }
        chunk = null;
        reservedUpTo = 0;
    }
}
