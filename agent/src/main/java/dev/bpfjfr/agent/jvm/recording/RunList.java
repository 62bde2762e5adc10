package dev.bpfjfr.agent.jvm.recording;

import static java.nio.charset.StandardCharsets.UTF_8;
import static java.nio.file.LinkOption.NOFOLLOW_LINKS;

import dev.bpfjfr.linux.KernelFiles;
import java.io.IOException;
import java.io.RandomAccessFile;
import java.nio.channels.OverlappingFileLockException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.attribute.BasicFileAttributes;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import java.util.Objects;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * {@code FILE.runs}, which names the JVM that owns {@code FILE}, and the chunks of those that ended without writing it.
 *
 * <p>The owner holds an fcntl lock on it until it ends, which decides between JVMs that start together and works across
 * containers. The lock is not on {@code FILE}, because a process loses it on closing any descriptor of the file, as JFR
 * does.
 */
public final class RunList {
    private static final int MAX_BYTES = 1 << 16;
    private static final int MAX_KILLED = 10;

    /** The owner locks both bytes. Commands try only the second, so that a JVM cannot take one of them for the owner. */
    private static final int OWNER_BYTE = 0;

    private static final int ALIVE_BYTE = 1;

    /** @param runs oldest first. The last is the latest owner */
    public record Snapshot(List<Run> runs, boolean ownerIsAlive) {}

    private final Path path;

    /** Not a channel, which an interrupt would close, and so unlock. */
    private final RandomAccessFile file;

    private final List<Run> earlier;
    private boolean written;

    private RunList(Path path, RandomAccessFile file, List<Run> earlier) {
        this.path = path;
        this.file = file;
        this.earlier = earlier;
    }

    static Path pathFor(Path realFile) {
        return realFile.resolveSibling(realFile.getFileName() + ".runs");
    }

    /** Makes this JVM the file's owner. Null if another is. */
    static @Nullable RunList claim(Path realFile) throws IOException {
        Path path = pathFor(realFile);
        RandomAccessFile file = null;
        RunList list = null;
        try {
            create(path);
            Object identity = identityOf(path);
            file = new RandomAccessFile(path.toFile(), "rw");
            // An owner deletes the list as it ends, and a lock on a deleted file keeps nobody out.
            if (!tryLock(file, OWNER_BYTE, false) || !Objects.equals(identity, identityOf(path))) {
                return null;
            }
            List<Run> runs = parse(file);
            if (!isOpenInOwner(path, runs)) {
                tryLock(file, ALIVE_BYTE, false);
                list = new RunList(path, file, runs.subList(Math.max(0, runs.size() - MAX_KILLED), runs.size()));
                list.write(null);
            }
            return list;
        } catch (NoSuchFileException e) {
            // Its owner has ended at this moment, and has just written the file.
            return null;
        } finally {
            if (file != null && list == null) {
                file.close();
            }
        }
    }

    /** For a command that reads the file. No runs if there is no list. */
    public static Snapshot read(Path recording) {
        try {
            Path path = pathFor(Files.exists(recording) ? recording.toRealPath() : recording);
            if (Files.isRegularFile(path, NOFOLLOW_LINKS)) {
                try (RandomAccessFile file = new RandomAccessFile(path.toFile(), "r")) {
                    List<Run> runs = parse(file);
                    return new Snapshot(runs, !tryLock(file, ALIVE_BYTE, true) || isOpenInOwner(path, runs));
                }
            }
        } catch (IOException e) {
            // The recording itself may still be readable.
        }
        return new Snapshot(List.of(), false);
    }

    /** An application that reads every file in its directory drops the lock, but the agent's descriptor stays. */
    private static boolean isOpenInOwner(Path path, List<Run> runs) {
        // A restarted container has the pid of the JVM before it.
        if (runs.isEmpty() || last(runs).pid() == ProcessHandle.current().pid()) {
            return false;
        }
        String descriptors = "/proc/" + last(runs).pid() + "/fd/";
        return KernelFiles.names(descriptors).stream()
                .anyMatch(fd -> path.toString().equals(KernelFiles.link(descriptors + fd)));
    }

    private static Run last(List<Run> runs) {
        return runs.get(runs.size() - 1);
    }

    private static void create(Path path) throws IOException {
        try {
            // It holds no secret, and other users need it to learn where the chunks are.
            Files.createFile(path, PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-r--r--")));
        } catch (FileAlreadyExistsException e) {
            // The lock tells whether it is still someone's.
        }
    }

    private static @Nullable Object identityOf(Path path) throws IOException {
        BasicFileAttributes attributes = Files.readAttributes(path, BasicFileAttributes.class, NOFOLLOW_LINKS);
        if (!attributes.isRegularFile()) {
            throw new IOException(path + " is not a regular file");
        }
        return attributes.fileKey();
    }

    private static boolean tryLock(RandomAccessFile file, int position, boolean shared) {
        try {
            return file.getChannel().tryLock(position, 1, shared) != null;
        } catch (OverlappingFileLockException e) {
            return false;
        } catch (IOException e) {
            // The file system has no locks, so the owner's descriptor has to do.
            return true;
        }
    }

    private static List<Run> parse(RandomAccessFile file) throws IOException {
        byte[] text = new byte[MAX_BYTES];
        return new String(text, 0, Math.max(0, file.read(text)), UTF_8)
                .lines()
                .map(Run::parse)
                .filter(Objects::nonNull)
                .toList();
    }

    /** The owner before this JVM, if it left chunks behind. */
    @Nullable
    Run killedPredecessor() {
        return !earlier.isEmpty() && last(earlier).mayHaveChunks() ? last(earlier) : null;
    }

    synchronized void setRepository(Path repository) {
        if (!written) {
            write(repository);
        }
    }

    /** This JVM has no more to write. It stays the owner, so that no other replaces the file while it lives. */
    synchronized void fileWritten() {
        written = true;
        write(null);
        if (earlier.stream().noneMatch(Run::mayHaveChunks)) {
            path.toFile().deleteOnExit();
        }
    }

    private void write(@Nullable Path repository) {
        Run own = new Run(ProcessHandle.current().pid(), repository);
        byte[] text = Stream.concat(earlier.stream().filter(Run::mayHaveChunks), Stream.of(own))
                .map(Run::asLine)
                .collect(Collectors.joining())
                .getBytes(UTF_8);
        try {
            file.seek(0);
            file.write(text);
            file.setLength(text.length);
        } catch (IOException e) {
            // The disk is full. The lock holds all the same, and the recording is worth more than the pointer to it.
        }
    }
}
