package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.PidNamespace;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** This process as the tracee, for when the collector runs inside the traced JVM. */
final class ThisProcess implements Tracee {
    private final int pid = (int) ProcessHandle.current().pid();

    @Override
    public int pid() {
        return pid;
    }

    @Override
    public int localPid() {
        return pid;
    }

    @Override
    public String proc(String file) {
        return "/proc/self/" + file;
    }

    @Override
    public long namespace() {
        return PidNamespace.inode();
    }

    @Override
    public List<Integer> threads() {
        return PidNamespace.ownThreads();
    }

    @Override
    public Path openablePath(Path file, @Nullable String mapping) throws IOException {
        if (!Files.isRegularFile(file)) {
            throw new IOException("there is no file " + file);
        }
        return file;
    }
}
