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
 * Keeps disk space allocated past the end of the chunk that JFR is writing. HotSpot ends the process when such a write
 * finds the disk full; with the reserve, there is room to finish the chunk. One thread at a time may use it.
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

    /** Follows JFR to its current chunk, and tops the reserve up. Without room, or fallocate(2), it does without. */
    public void renew(File repository) {
        if (chunk != null && (finishedSize(chunk) >= 0 || !chunk.exists())) {
            close();
        }
        if (chunk == null) {
            open(repository);
        }
        long size = chunk == null ? 0 : chunk.length();
        // The end moves in steps, so that most calls have nothing to allocate.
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

    /** Negative unless JFR has written the chunk's last byte and said so in its header. */
    private static long finishedSize(File chunk) {
        try (InputStream in = Files.newInputStream(chunk.toPath())) {
            ByteBuffer header = ByteBuffer.wrap(in.readNBytes(STATE_AT + 1));
            // JFR writes the header in pieces, so a size that is not the file's is one from before.
            boolean finished = header.limit() > STATE_AT
                    && header.get(STATE_AT) == FINISHED
                    && header.getLong(SIZE_AT) == chunk.length();
            return finished ? header.getLong(SIZE_AT) : UNFINISHED;
        } catch (IOException e) {
            return UNREADABLE;
        }
    }

    /** Gives back what a finished chunk did not use. */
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
