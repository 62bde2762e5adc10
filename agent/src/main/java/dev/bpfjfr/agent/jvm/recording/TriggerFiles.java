package dev.bpfjfr.agent.jvm.recording;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.WRITE;
import static java.util.Objects.requireNonNull;

import java.io.FileInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.nio.file.attribute.FileAttribute;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Writes trigger files whole or not at all, and keeps the newest ten. One thread may write, and any may {@link #abandon}. */
final class TriggerFiles implements AutoCloseable {
    static final FileAttribute<Set<PosixFilePermission>> OWNER_ONLY =
            PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------"));

    private static final int KEPT = 10;
    private static final int BLOCK_BYTES = 128 << 10;

    /** The file would leave less than {@link DiskGuard#MIN_BYTES_TO_START} free. */
    static final class DiskFullException extends IOException {}

    private final Path directory;
    private final TriggerNames names;
    private final TriggerLocks locks;
    private final LongSupplier freeBytes;
    private @Nullable Path part;
    private boolean abandoned;

    TriggerFiles(Path directory, TriggerNames names, LongSupplier freeBytes) {
        this.directory = directory;
        this.names = names;
        this.freeBytes = freeBytes;
        locks = new TriggerLocks(directory.resolve(names.lockFile()));
    }

    /** The disk may also hold JFR's repository, or the application's data. */
    void requireRoom(long bytes) throws DiskFullException {
        if (freeBytes.getAsLong() - bytes < DiskGuard.MIN_BYTES_TO_START) {
            throw new DiskFullException();
        }
    }

    /** Fails unless the stream has exactly {@code size} bytes. */
    Path write(InputStream content, long size, Instant time) throws IOException {
        requireRoom(size);
        locks.refresh();
        String name = begin(time);
        Path written = directory.resolve(name + TriggerNames.PART);
        try {
            copy(content, size, written);
            Files.move(written, directory.resolve(name), StandardCopyOption.ATOMIC_MOVE);
        } finally {
            deletePart();
        }
        deleteOld(name);
        return directory.resolve(name);
    }

    /** Returns the final name, for which it has created the part. */
    private synchronized String begin(Instant time) throws IOException {
        for (int number = 1; !abandoned; number++) {
            String name = names.of(time, number);
            if (!Files.exists(directory.resolve(name), NOFOLLOW_LINKS)) {
                locks.claim(name);
                try {
                    part = Files.createFile(directory.resolve(name + TriggerNames.PART), OWNER_ONLY);
                    return name;
                } catch (FileAlreadyExistsException e) {
                    locks.release(name);
                }
            }
        }
        throw new IOException("the JVM is exiting");
    }

    /** Uses streams, because an interrupt from the application would close a channel. */
    private void copy(InputStream content, long size, Path target) throws IOException {
        long copied = 0;
        try (OutputStream out = Files.newOutputStream(target, WRITE, NOFOLLOW_LINKS)) {
            byte[] block = new byte[BLOCK_BYTES];
            for (int length; (length = content.read(block)) >= 0; copied += length) {
                // Something else may be filling the disk too.
                requireRoom(length);
                out.write(block, 0, length);
            }
        }
        if (copied != size) {
            throw new IOException("Flight Recorder's repository gave " + copied + " of " + size + " bytes");
        }
        // Otherwise a crash of the host could leave an empty file under the final name.
        try (FileInputStream file = new FileInputStream(target.toFile())) {
            file.getFD().sync();
        }
    }

    /** Deletes a file that is not whole yet, and lets no other begin. */
    synchronized void abandon() {
        abandoned = true;
        deletePart();
    }

    private synchronized void deletePart() {
        if (part != null) {
            part.toFile().delete();
            part = null;
        }
    }

    /** The latest is kept whatever its date, since the clock may have been set back. */
    private void deleteOld(String latest) {
        List<String> present =
                List.of(Objects.requireNonNullElse(directory.toFile().list(), new String[] {latest}));
        present.stream()
                .filter(name -> !name.equals(latest) && mayDelete(name, name))
                .sorted(Comparator.comparing((String name) -> requireNonNull(names.timeIn(name)))
                        .thenComparing(Comparator.naturalOrder())
                        .reversed())
                .skip(KEPT - 1)
                .forEach(this::delete);
        // A JVM that is killed while it writes leaves its part.
        present.stream()
                .filter(name -> name.endsWith(TriggerNames.PART)
                        && mayDelete(name, name.substring(0, name.length() - TriggerNames.PART.length())))
                .forEach(this::delete);
        locks.claimed().stream()
                .filter(name -> Files.notExists(directory.resolve(name)))
                .forEach(locks::release);
    }

    private boolean mayDelete(String name, String finalName) {
        return names.timeIn(finalName) != null
                && Files.isRegularFile(directory.resolve(name), NOFOLLOW_LINKS)
                && locks.mayDelete(finalName);
    }

    /** Another JVM may have been first. */
    private void delete(String name) {
        directory.resolve(name).toFile().delete();
    }

    @Override
    public void close() {
        locks.close();
    }
}
