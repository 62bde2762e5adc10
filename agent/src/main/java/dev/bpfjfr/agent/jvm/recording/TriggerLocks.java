package dev.bpfjfr.agent.jvm.recording;

import static java.nio.file.LinkOption.NOFOLLOW_LINKS;
import static java.nio.file.StandardOpenOption.CREATE;
import static java.nio.file.StandardOpenOption.READ;
import static java.nio.file.StandardOpenOption.WRITE;

import java.io.IOException;
import java.nio.channels.FileChannel;
import java.nio.channels.FileLock;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Tells which trigger files belong to a JVM that still runs. For each of its files, a JVM holds an fcntl lock on one byte
 * of a shared, empty file. Unlike a pid, that works across containers. Locks on the trigger files themselves would keep
 * their space in use after someone has deleted them.
 */
final class TriggerLocks implements AutoCloseable {
    private final Path path;

    /** A null value is a file whose lock could not be had. */
    private final Map<String, @Nullable FileLock> own = new HashMap<>();

    private @Nullable FileChannel channel;
    private @Nullable Object identity;

    TriggerLocks(Path path) {
        this.path = path;
    }

    /** Opens the lock file, again if it was deleted: a lock on a deleted file keeps nobody out. */
    void refresh() {
        if (channel != null && Objects.equals(identity, identity())) {
            return;
        }
        close();
        try {
            channel = FileChannel.open(path, Set.of(CREATE, READ, WRITE, NOFOLLOW_LINKS), TriggerFiles.OWNER_ONLY);
            identity = identity();
        } catch (IOException e) {
            // It is another user's. This JVM then deletes only its own files.
        }
        for (String name : Set.copyOf(own.keySet())) {
            claim(name);
        }
    }

    private @Nullable Object identity() {
        try {
            return Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS)
                    .fileKey();
        } catch (IOException e) {
            return null;
        }
    }

    /** Marks a name as this JVM's. Do that before the file exists. */
    void claim(String name) {
        own.put(name, tryLock(name));
    }

    void release(String name) {
        release(own.remove(name));
    }

    Set<String> claimed() {
        return Set.copyOf(own.keySet());
    }

    /** Whether the file is this JVM's, or is known to be that of one that has ended. */
    boolean mayDelete(String name) {
        if (own.containsKey(name)) {
            return true;
        }
        FileLock lock = tryLock(name);
        release(lock);
        return lock != null;
    }

    /** Two names with one hash can only make a file stay. */
    private @Nullable FileLock tryLock(String name) {
        try {
            return channel == null ? null : channel.tryLock(name.hashCode() & Integer.MAX_VALUE, 1, false);
        } catch (IOException | OverlappingFileLockException e) {
            return null;
        }
    }

    private static void release(@Nullable FileLock lock) {
        try {
            if (lock != null) {
                lock.release();
            }
        } catch (IOException e) {
            // It ends with the JVM.
        }
    }

    @Override
    public void close() {
        try {
            if (channel != null) {
                channel.close();
            }
        } catch (IOException e) {
            // Nothing was written to it.
        }
        channel = null;
    }
}
