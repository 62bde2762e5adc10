package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Spelling;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Access to tracefs. It uses an existing mount if one is readable, and otherwise a detached mount from fsmount(2),
 * which appears in no mount table.
 */
final class Tracefs implements Resource {
    private static final List<String> MOUNT_POINTS = List.of("/sys/kernel/tracing", "/sys/kernel/debug/tracing");
    private static final int CLOEXEC = 1;
    private static final int FSCONFIG_CMD_CREATE = 6;
    private static final int MOUNT_ATTR_RDONLY = 1;

    private final String root;
    private final String events;
    private final @Nullable Fd mount;

    private Tracefs(String root, @Nullable Fd mount) {
        this.root = root;
        this.events = root + "/events";
        this.mount = mount;
    }

    static Tracefs open() throws BpfException {
        List<String> roots = KernelFiles.lines("/proc/self/mounts").stream()
                .map(line -> line.split(" ", -1))
                .filter(mount -> mount.length > 2 && mount[2].equals("tracefs"))
                .map(mount -> mount[1])
                .toList();
        // Looking under debugfs makes the kernel mount tracefs there, so that comes last.
        for (String root : Stream.concat(roots.stream(), MOUNT_POINTS.stream()).toList()) {
            if (Files.isReadable(Path.of(root, "events"))) {
                return new Tracefs(root, null);
            }
        }
        long mount = mountDetached();
        if (mount >= 0) {
            return new Tracefs("/proc/self/fd/" + mount, new Fd(mount));
        } else if (!roots.isEmpty()) {
            throw new BpfException(
                    "find tracepoints",
                    "this user may not read tracefs at " + roots.get(0),
                    "Run as root, grant CAP_SYS_ADMIN, or mount it with a gid= that this user has.");
        }
        throw new BpfException(
                "find tracepoints",
                "tracefs is not mounted, and opening it directly gave " + Errno.of(mount),
                "Run as root, grant CAP_SYS_ADMIN, or run 'mount -t tracefs tracefs /sys/kernel/tracing'.");
    }

    private static long mountDetached() {
        long result;
        try (NativeMemory type = NativeMemory.cString("tracefs")) {
            result = Syscall.FSOPEN.call(type.address(), CLOEXEC, 0);
        }
        if (result < 0) {
            return result;
        }
        try (Fd context = new Fd(result)) {
            result = Syscall.FSCONFIG.call(context.number(), FSCONFIG_CMD_CREATE, 0);
            return result < 0 ? result : Syscall.FSMOUNT.call(context.number(), CLOEXEC, MOUNT_ATTR_RDONLY);
        }
    }

    /** One of the files that describe the tracepoint {@code GROUP:NAME}. */
    String read(String tracepoint, String file) throws BpfException {
        String text = tracepoint.matches("[\\w-]+:[\\w-]+")
                ? KernelFiles.text(events + "/" + tracepoint.replace(':', '/') + "/" + file)
                : null;
        if (text != null) {
            return text;
        }
        List<String> known = tracepoints();
        String action = "find tracepoint " + tracepoint;
        if (known.contains(tracepoint)) {
            throw new BpfException(action, "its '" + file + "' file in tracefs is unreadable", "Run as root.");
        }
        throw new BpfException(
                action,
                "the kernel has no such tracepoint",
                Spelling.didYouMean(tracepoint, known) + "The 'list' command shows those it has.");
    }

    /** The functions that ftrace can trace; empty if that list cannot be read. */
    List<String> traceableFunctions() {
        return KernelFiles.lines(root + "/available_filter_functions").stream()
                .map(line -> line.split(" ", 2)[0])
                .toList();
    }

    List<String> tracepoints() {
        return KernelFiles.names(events).stream()
                // This group holds ftrace's internal events, which BPF programs cannot attach to.
                .filter(group -> !group.equals("ftrace"))
                .flatMap(group -> KernelFiles.names(events + "/" + group).stream()
                        .filter(name -> !name.equals("enable") && !name.equals("filter"))
                        .map(name -> group + ":" + name))
                .toList();
    }

    @Override
    public void close() {
        if (mount != null) {
            mount.close();
        }
    }
}
