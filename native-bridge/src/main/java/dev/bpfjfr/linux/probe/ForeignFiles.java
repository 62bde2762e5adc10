package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.sys.Fd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The files of a JVM in another process. Each is opened once and then reached through that descriptor, so that the file
 * which gets a probe is the one whose symbols were read.
 */
final class ForeignFiles {
    private static final Map<Path, Path> OPENED = new HashMap<>();

    private ForeignFiles() {}

    /** @param range where the JVM has it mapped, or null */
    static synchronized Path open(OtherProcess jvm, Path path, @Nullable String range) throws IOException {
        Path reachable = OPENED.get(path);
        if (reachable == null) {
            Fd file = range != null ? jvm.openMapping(range) : jvm.open(path.toString(), OtherProcess.O_PATH, 0);
            reachable = Path.of("/proc/self/fd/" + file.number());
            if (!Files.isRegularFile(reachable)) {
                file.close();
                throw new IOException(path + " is not a regular file");
            }
            OPENED.put(path, reachable);
        }
        return reachable;
    }

    /** For a file that native code is going to parse with this process's privileges. */
    static void requireOutOfReach(OtherProcess jvm, Path path, Path reachable) throws BpfException {
        try {
            long owner = Integer.toUnsignedLong((Integer) Files.getAttribute(reachable, "unix:uid"));
            int writableByOthers = (Integer) Files.getAttribute(reachable, "unix:mode") & 0b010_010;
            if (owner == 0 && jvm.userId() != 0 && writableByOthers == 0) {
                return;
            }
        } catch (IOException e) {
            throw new BpfException("read " + path, String.valueOf(e.getMessage()), "Check the path.");
        }
        throw new BpfException(
                "read the USDT probes of " + path,
                "the traced JVM could have written that file, and libbpf would parse it with privileges",
                "Make it root's and run the JVM as another user, or use a uprobe.");
    }
}
