package dev.bpfjfr.collector.attach;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.protocol.wire.JvmFiles;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * What a JVM leaves of its recording if it does not hand it over: the temporary file if it exited, or the chunks if it
 * was killed. Both are opened while it runs, because a container's file system cannot be reached afterwards.
 */
final class Leftovers {
    private static final Pattern RECORDING = Pattern.compile("/(.*/)?" + JvmFiles.RECORDING_PREFIX + "\\d+\\.jfr");

    /** @param name as the JVM sees it */
    private record Held(String name, Path path) {}

    private @Nullable Held recording;
    private @Nullable Held repository;

    Leftovers(OtherProcess jvm, Resources owner) {
        // JFR keeps its current chunk open, in a directory that is named after the time and the pid.
        Pattern chunk = Pattern.compile("(.*/\\d{4}(_\\d\\d){5}_" + jvm.localPid() + "(_\\d+)?)/[0-9_]+\\.jfr");
        for (String fd : KernelFiles.names(jvm.proc("fd"))) {
            String name = String.valueOf(KernelFiles.link(jvm.proc("fd/" + fd)));
            Matcher inRepository = chunk.matcher(name);
            if (repository == null && inRepository.matches()) {
                repository = hold(jvm, inRepository.group(1), owner);
            } else if (recording == null && RECORDING.matcher(name).matches()) {
                recording = hold(jvm, name, owner);
            }
        }
    }

    private static @Nullable Held hold(OtherProcess jvm, String name, Resources owner) {
        try {
            Fd fd = owner.own(jvm.open(name, OtherProcess.O_PATH, 0));
            return new Held(name, Path.of("/proc/self/fd/" + fd.number()));
        } catch (IOException e) {
            return null;
        }
    }

    /** Returns a sentence on where the file's contents came from, or null if there was nothing to copy. */
    @Nullable
    String copyTo(ReceivedFile file, AttachSettings.RepositoryReader chunks) throws IOException {
        if (recording != null && Files.isRegularFile(recording.path) && Files.size(recording.path) > 0) {
            try (InputStream in = Files.newInputStream(recording.path)) {
                return file.replaceWith(in) ? "It was copied from the JVM's " + recording.name + "." : null;
            }
        } else if (repository != null) {
            try (InputStream in = chunks.open(repository.path)) {
                return file.replaceWith(in)
                        ? "It was copied from the JVM's repository " + repository.name + ", and ends at the last flush."
                        : null;
            }
        }
        return null;
    }

    /** For when nothing could be copied. */
    String remedy() {
        return repository == null
                ? "What it had recorded may be in its JFR repository, a directory in its java.io.tmpdir that 'report' reads."
                : "If its repository " + repository.name + " still has chunks, name that directory to 'report'.";
    }
}
