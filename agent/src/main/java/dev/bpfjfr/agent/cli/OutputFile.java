package dev.bpfjfr.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.analysis.RecordingException;
import java.io.BufferedWriter;
import java.io.IOException;
import java.io.OutputStreamWriter;
import java.io.Writer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;
import java.util.UUID;

/** A file that a command writes. An earlier one of that name stays as it is unless the new one is whole. */
record OutputFile(Path path, String option) {
    interface Content {
        void writeTo(Writer out) throws IOException, RecordingException;
    }

    /** To be asked before the recording is read, which can take long. */
    void requireWritable(Path recording) throws RecordingException {
        try {
            if (Files.exists(path) && Files.exists(recording) && Files.isSameFile(path, recording)) {
                throw new RecordingException(
                        "Cannot write " + path + ": it is the recording. Give " + option + " another name.");
            } else if (Files.isDirectory(path)) {
                throw new RecordingException(
                        "Cannot write " + path + ": it is a directory. Give " + option + " the name of a file.");
            } else if (!Files.isDirectory(directory())) {
                throw new NoSuchFileException(directory().toString());
            } else if (!Files.isWritable(Files.exists(path) ? path : directory())) {
                throw new AccessDeniedException(path.toString());
            }
        } catch (IOException e) {
            throw failure(e);
        }
    }

    void write(Content content) throws RecordingException {
        // A device, a pipe or a link cannot be replaced by renaming, nor can a file in a directory of someone else's.
        boolean inPlace = !Files.isWritable(directory())
                || (Files.exists(path, LinkOption.NOFOLLOW_LINKS)
                        && !Files.isRegularFile(path, LinkOption.NOFOLLOW_LINKS));
        Path target = inPlace ? path : directory().resolve(".bpfjfr-" + UUID.randomUUID());
        try {
            try (Writer out =
                    new BufferedWriter(new OutputStreamWriter(Files.newOutputStream(target), UTF_8), 1 << 16)) {
                // Its owner may have kept the earlier one from other users.
                if (Files.exists(path)
                        && !inPlace
                        && path.getFileSystem().supportedFileAttributeViews().contains("posix")) {
                    Files.setPosixFilePermissions(target, Files.getPosixFilePermissions(path));
                }
                content.writeTo(out);
            }
            Files.move(target, path, StandardCopyOption.REPLACE_EXISTING);
        } catch (IOException e) {
            throw failure(e);
        } finally {
            if (!inPlace) {
                target.toFile().delete();
            }
        }
    }

    private Path directory() {
        return path.toAbsolutePath().resolveSibling("");
    }

    private RecordingException failure(IOException e) {
        return new RecordingException(
                "Cannot write " + path + " (" + e.getClass().getSimpleName() + ": " + e.getMessage() + "). Give "
                        + option + " a file in a directory that exists, has room, and that this user may write to.");
    }
}
