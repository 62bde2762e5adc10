package dev.bpfjfr.linux.process;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.FutureTask;
import org.jspecify.annotations.Nullable;

/**
 * Another process, held by a pidfd and its /proc directory, so that a reused pid is never mistaken for it. The process
 * is not trusted: no symbolic link in its file system is followed.
 */
public final class OtherProcess implements Tracee, Resource {
    public static final int O_PATH = 0x200000;
    public static final int O_CREATE_NEW = 0x1 | 0x40 | 0x80;

    private static final int AT_FDCWD = -100;
    private static final long NO_SYMLINKS_IN_ROOT = 0x4 | 0x10;
    private static final long UNCHANGED = -1;
    private static final String PRIVILEGES =
            "Run as root, or grant CAP_SYS_PTRACE, CAP_DAC_READ_SEARCH, CAP_SETUID and CAP_SETGID.";

    private final Resources resources;
    private final int pid;
    private final Fd handle;
    private final Fd directory;
    private final Fd root;
    private final Map<String, String> status;
    private final Map<Path, Path> openedFiles = new HashMap<>();

    /**
     * The auxiliary vector, kept to detect an exec. It holds randomized addresses and the credentials, so each exec
     * changes it.
     */
    private final byte[] auxv;

    public OtherProcess(int pid) throws BpfException {
        this.pid = pid;
        try (Resources opened = new Resources()) {
            handle = opened.own(check(Syscall.PIDFD_OPEN.call(pid), "pidfd_open"));
            if (!Integer.toString(pid)
                    .equals(KernelFiles.fields("/proc/self/fdinfo/" + handle.number())
                            .get("Pid"))) {
                throw failure("/proc belongs to another PID namespace", "Mount one for this namespace.");
            }
            directory = opened.own(check(open(AT_FDCWD, "/proc/" + pid, O_PATH, 0, 0), "open"));
            root = opened.own(check(open(directory.number(), "root", O_PATH, 0, 0), "open"));
            status = KernelFiles.fields(proc("status"));
            auxv = readAuxv();
            // If the pidfd's process is still alive, the pid cannot have been reused before /proc/PID was opened.
            if (KernelFiles.fields("/proc/self/fdinfo/" + handle.number())
                    .getOrDefault("Pid", "-")
                    .startsWith("-")) {
                throw failure("it has ended", "Check the pid.");
            } else if (auxv.length == 0) {
                throw failure("its memory map cannot be read", PRIVILEGES);
            }
            resources = opened.transfer();
        }
    }

    private Fd check(long result, String call) throws BpfException {
        Errno errno = Errno.of(result);
        if (result >= 0) {
            return new Fd(result);
        } else if (errno.equals(Errno.ESRCH) || errno.equals(Errno.EINVAL) || errno.equals(Errno.ENOENT)) {
            throw failure(
                    "there is no such process", "Give the JVM's pid as 'ps' shows it here, not as its container does.");
        }
        throw failure(call + " gave " + errno, errno.isDenial() ? PRIVILEGES : errno.remedy("Check the pid."));
    }

    public BpfException failure(String cause, String remedy) {
        return new BpfException("attach to " + pid, cause, remedy);
    }

    private static long open(int base, String path, int flags, int mode, long resolve) {
        try (NativeMemory name = NativeMemory.cString(path)) {
            return Fd.openat2(base, name.address(), flags, mode, resolve);
        }
    }

    @Override
    public int pid() {
        return pid;
    }

    @Override
    public int localPid() {
        String ids = status.getOrDefault("NSpid", Integer.toString(pid));
        return Integer.parseInt(ids.substring(ids.lastIndexOf('\t') + 1));
    }

    /** The effective user id, as this process's user namespace sees it. */
    public long userId() {
        return effective("Uid");
    }

    private long effective(String key) {
        return Long.parseLong(requireNonNull(status.get(key)).split("\t", -1)[1]);
    }

    @Override
    public String proc(String file) {
        return "/proc/self/fd/" + directory.number() + "/" + file;
    }

    @Override
    public long namespace() {
        return PidNamespace.inodeAt(proc("ns/pid"));
    }

    @Override
    public List<Integer> threads() {
        return KernelFiles.names(proc("task")).stream().map(Integer::valueOf).toList();
    }

    /** Each file is opened once and held, so that the file which gets a probe is the one whose symbols were read. */
    @Override
    public synchronized Path openablePath(Path file, @Nullable String mapping) throws IOException {
        Path reachable = openedFiles.get(file);
        if (reachable == null) {
            Fd fd = mapping != null ? openMapping(mapping) : open(file.toString(), O_PATH, 0);
            reachable = Path.of("/proc/self/fd/" + fd.number());
            if (!Files.isRegularFile(reachable)) {
                fd.close();
                throw new IOException(file + " is not a regular file");
            }
            resources.own(fd);
            openedFiles.put(file, reachable);
        }
        return reachable;
    }

    private byte[] readAuxv() {
        try {
            return Files.readAllBytes(Path.of(proc("auxv")));
        } catch (IOException e) {
            return new byte[0];
        }
    }

    /** False once the process has exited or called exec, which may have started a setuid program. */
    public boolean isSameProgram() {
        return Arrays.equals(auxv, readAuxv());
    }

    public void signal(int number) throws BpfException {
        long result = Syscall.PIDFD_SEND_SIGNAL.call(handle.number(), number, 0);
        if (result < 0) {
            check(result, "pidfd_send_signal");
        }
    }

    /** Duplicates one of the process's file descriptors into this process. */
    public Fd copyDescriptor(int number) throws BpfException {
        return check(Syscall.PIDFD_GETFD.call(handle.number(), number, 0), "pidfd_getfd");
    }

    /** Opens a path relative to the process's root directory. A symbolic link anywhere in the path is an error. */
    public Fd open(String path, int flags, int mode) throws IOException {
        return opened(open(root.number(), path, flags, mode, NO_SYMLINKS_IN_ROOT), path);
    }

    /** Opens the file behind one of the process's mappings, even if it has been renamed or deleted since. */
    public Fd openMapping(String range) throws IOException {
        if (!range.matches("[0-9a-f]+-[0-9a-f]+")) {
            throw new IOException("its memory map is malformed");
        }
        return opened(open(directory.number(), "map_files/" + range, O_PATH, 0, 0), "its mapping");
    }

    private static Fd opened(long result, String what) throws IOException {
        if (Errno.ELOOP.isIn(result)) {
            throw new IOException(what + " leads through a symbolic link, which is not followed");
        } else if (result < 0) {
            throw new IOException("opening " + what + " gave " + Errno.of(result));
        }
        return new Fd(result);
    }

    public void delete(String folder, String name) {
        long parent = open(root.number(), folder, O_PATH, 0, NO_SYMLINKS_IN_ROOT);
        if (parent >= 0) {
            try (Fd base = new Fd(parent);
                    NativeMemory text = NativeMemory.cString(name)) {
                Syscall.UNLINKAT.call(base.number(), text.address(), 0);
            }
        }
    }

    /**
     * Runs a task with the process's effective user and group, so that it has no more access than the process has.
     *
     * <p>Linux keeps credentials per thread, so the task runs on a thread of its own, which exits afterwards. The
     * thread's real user id is unchanged, which keeps the process's user from sending it signals.
     */
    public <T> T asItsUser(Callable<T> task) throws BpfException, IOException, InterruptedException {
        FutureTask<T> result = new FutureTask<>(() -> {
            Syscall.SETGROUPS.call(0, 0, 0);
            if (Syscall.SETRESGID.call(UNCHANGED, effective("Gid"), UNCHANGED) < 0
                    || Syscall.SETRESUID.call(UNCHANGED, userId(), UNCHANGED) < 0) {
                throw failure("this process may not act as its user", PRIVILEGES);
            }
            return task.call();
        });
        Thread thread = new Thread(result, "bpfjfr-as-user");
        thread.setDaemon(true);
        thread.start();
        try {
            return result.get();
        } catch (ExecutionException e) {
            if (e.getCause() instanceof BpfException refusal) {
                throw refusal;
            }
            throw new IOException(String.valueOf(requireNonNull(e.getCause()).getMessage()), e);
        }
    }

    @Override
    public synchronized void close() {
        resources.close();
    }
}
