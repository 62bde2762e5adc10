package dev.bpfjfr.agent.jvm.sampling;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.jfr.hotspot.ProcFile;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.proc.SyscallTable;
import dev.bpfjfr.linux.proc.TcpSocket;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.locks.LockSupport;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Finds what a thread sleeps in, from its {@code syscall} and {@code wchan} files. It follows {@code causes.h}. */
final class SleepReader {
    private static final int POLLFD_BYTES = 8;
    private static final int MAX_POLLED = 2;
    private static final int POLLOUT = 4;

    /** Holds the registrations of about twenty descriptors. A selector with more is waiting for work. */
    private static final int EPOLL_INFO_BYTES = 2048;

    private static final int PATH_BYTES = 256;
    private static final String VOLUNTARY = "\nvoluntary_ctxt_switches:\t";
    private static final Pattern REGISTERED = Pattern.compile("(?m)^tfd: +(\\d+)");
    private static final Pattern RECLAIMING = Pattern.compile("over_high|reclaim|shrink_|compact");
    private static final Pattern STOPPED = Pattern.compile("signal_stop|ptrace_stop|freez|refrigerator|do_exit");
    private static final Pattern IN_PIPE = Pattern.compile("pipe|fifo|wait_for_partner");

    private final Map<Integer, SyscallTable.Entry> calls = SyscallTable.read();
    private final byte[] line = new byte[256];
    private final byte[] status = new byte[4096];
    private final ProcFile.Opener files;
    private final ProcFile memory;
    private final Sockets sockets;
    private final SampledStates states;
    private int lineLength;

    SleepReader(ProcFile.Opener files, ProcFile memory, Sockets sockets, SampledStates states) {
        this.files = files;
        this.memory = memory;
        this.sockets = sockets;
        this.states = states;
    }

    /** Null if the thread is runnable. The result holds only if the thread has not run since before this call. */
    @Nullable
    WaitKind read(Thread thread, int tid, ProcFile syscall) {
        if (isRunnable(syscall)) {
            return null;
        }
        String[] words = new String(line, 0, lineLength - 1, ISO_8859_1).split(" ", 6);
        int number = Integer.parseInt(words[0]);
        if (number < 0) {
            String function = function(tid);
            return STOPPED.matcher(function).find()
                    ? null
                    : plain(RECLAIMING.matcher(function).find() ? CauseId.RECLAIM : CauseId.PAGE_FAULT);
        }
        SyscallTable.Entry call = calls.getOrDefault(number, new SyscallTable.Entry("#" + number, Set.of()));
        return inCall(thread, tid, call, argument(words[1]), argument(words[2]), argument(words[4]));
    }

    /** True as well if the thread has ended. */
    boolean isRunnable(ProcFile syscall) {
        lineLength = syscall.read(0, line);
        return lineLength == 0 || line[0] == 'r';
    }

    /** How often the thread has gone to sleep, or 0 if it has ended. */
    long voluntarySwitches(int tid) {
        try (ProcFile file = files.open("/proc/self/task/" + tid + "/status")) {
            String text = new String(status, 0, file == null ? 0 : file.read(0, status), ISO_8859_1);
            int at = text.lastIndexOf(VOLUNTARY);
            int end = at < 0 ? -1 : text.indexOf('\n', at + 1);
            return end < 0 ? 0 : Long.parseLong(text, at + VOLUNTARY.length(), end, 10);
        }
    }

    private static long argument(String hexadecimal) {
        return Long.parseUnsignedLong(hexadecimal, 2, hexadecimal.length(), 16);
    }

    private static WaitKind plain(CauseId cause) {
        return new WaitKind(cause, null, null, null, false, false);
    }

    private static WaitKind kind(
            CauseId cause, @Nullable String target, SyscallTable.Entry call, @Nullable WaitDetail detail) {
        return new WaitKind(cause, target, call.name(), detail, false, false);
    }

    private static WaitKind idle(
            CauseId cause, @Nullable String target, SyscallTable.Entry call, @Nullable WaitDetail detail) {
        return new WaitKind(cause, target, call.name(), detail, true, false);
    }

    private WaitKind inCall(Thread thread, int tid, SyscallTable.Entry call, long first, long second, long fourth) {
        Set<String> traits = call.traits();
        if (traits.contains("futex")) {
            return idle(fourth != 0 && waitsOnlyForTime(thread) ? CauseId.SLEEP : CauseId.THREAD, null, call, null);
        } else if (traits.contains("nanosleep")) {
            return idle(CauseId.SLEEP, null, call, null);
        } else if (traits.contains("poll")) {
            return inPoll(call, first, (int) second);
        } else if (traits.contains("epoll")) {
            return inEpoll(call, (int) first);
        } else if (traits.contains("fd")) {
            return onDescriptor(tid, call, (int) first);
        } else if (traits.contains("idle")) {
            return idle(CauseId.UNKNOWN, null, call, null);
        }
        boolean takesPath = traits.contains("path") || traits.contains("path2");
        String path = takesPath ? pathAt(traits.contains("path") ? first : second) : null;
        return inKernel(tid, call, path, takesPath || traits.contains("syncs"), null);
    }

    private boolean waitsOnlyForTime(Thread thread) {
        ThreadBean bean = states.bean();
        return thread.getState() == Thread.State.TIMED_WAITING
                && LockSupport.getBlocker(thread) == null
                && bean != null
                && bean.lockOf(thread) == null;
    }

    private static @Nullable String link(int fd) {
        return fd < 0 ? null : KernelFiles.link("/proc/self/fd/" + fd);
    }

    private WaitKind inPoll(SyscallTable.Entry call, long address, int count) {
        byte[] bytes = new byte[count < 0 || count > MAX_POLLED ? 0 : count * POLLFD_BYTES];
        ByteBuffer polled = ByteBuffer.wrap(bytes, 0, bytes.length == 0 ? 0 : memory.read(address, bytes))
                .order(LITTLE_ENDIAN);
        WaitKind found = idle(CauseId.UNKNOWN, null, call, null);
        for (int at = 0; at + POLLFD_BYTES <= polled.limit() && found.idle(); at += POLLFD_BYTES) {
            long inode = TcpSocket.inodeIn(link(polled.getInt(at)));
            if (inode != 0) {
                found = onSocket(call, polled.getInt(at), inode, (polled.getShort(at + Integer.BYTES) & POLLOUT) != 0);
            }
        }
        return found;
    }

    /** Which socket will end the sleep is not known, so a peer is named only if all go to that one. */
    private WaitKind inEpoll(SyscallTable.Entry call, int fd) {
        byte[] bytes = new byte[EPOLL_INFO_BYTES];
        int length;
        try (ProcFile info = files.open("/proc/self/fdinfo/" + fd)) {
            length = info == null ? 0 : info.read(0, bytes);
        }
        Set<@Nullable String> peers = new HashSet<>();
        Matcher registered = REGISTERED.matcher(new String(bytes, 0, length < bytes.length ? length : 0, ISO_8859_1));
        while (peers.size() < 2 && registered.find()) {
            int selected = Integer.parseInt(registered.group(1));
            long inode = TcpSocket.inodeIn(link(selected));
            if (inode != 0) {
                peers.add(onSocket(call, selected, inode, false).target());
            }
        }
        String peer = peers.size() == 1 ? peers.iterator().next() : null;
        return idle(peer == null ? CauseId.UNKNOWN : CauseId.SOCKET, peer, call, null);
    }

    private WaitKind onSocket(SyscallTable.Entry call, int fd, long inode, boolean writes) {
        Sockets.Connection socket = sockets.describe(fd, inode);
        boolean accepts = call.traits().contains("idle") && call.traits().contains("fd");
        if (accepts || (socket.isServers() && !writes)) {
            return idle(CauseId.SOCKET, null, call, WaitDetail.NEXT_REQUEST);
        }
        boolean connects = call.traits().contains("connects") || socket.isConnecting();
        return kind(
                CauseId.SOCKET,
                socket.peer(),
                call,
                connects ? WaitDetail.CONNECT : writes ? WaitDetail.FULL_BUFFER : null);
    }

    private WaitKind onDescriptor(int tid, SyscallTable.Entry call, int fd) {
        String link = link(fd);
        long inode = TcpSocket.inodeIn(link);
        boolean writes = call.traits().contains("writes");
        WaitDetail stream =
                !writes ? null : fd == 1 ? WaitDetail.STANDARD_OUTPUT : fd == 2 ? WaitDetail.STANDARD_ERROR : null;
        if (inode != 0) {
            WaitKind kind = onSocket(call, fd, inode, writes);
            return stream == null ? kind : kind(CauseId.SOCKET, kind.target(), call, stream);
        } else if (link != null && link.startsWith("pipe:")) {
            return kind(CauseId.PIPE, "pipe", call, stream == null && writes ? WaitDetail.FULL_BUFFER : stream);
        } else if (link != null && writes && (link.startsWith("/dev/pts/") || link.startsWith("/dev/tty"))) {
            return kind(CauseId.PIPE, link, call, stream == null ? WaitDetail.FULL_BUFFER : stream);
        }
        boolean isFile =
                link != null && link.startsWith("/") && (!link.startsWith("/dev/") || link.startsWith("/dev/shm/"));
        // Between two files, the sleep of sendfile may be for either.
        return inKernel(tid, call, call.traits().contains("sends_file") ? null : link, isFile, stream);
    }

    /** Asking for the file's type could hang as the thread does, so the kernel's function tells. */
    private static WaitKind inKernel(
            int tid, SyscallTable.Entry call, @Nullable String target, boolean isFile, @Nullable WaitDetail stream) {
        String function = function(tid);
        if (RECLAIMING.matcher(function).find()) {
            return plain(CauseId.RECLAIM);
        } else if (IN_PIPE.matcher(function).find()) {
            return kind(
                    CauseId.PIPE,
                    target,
                    call,
                    stream == null && call.traits().contains("writes") ? WaitDetail.FULL_BUFFER : stream);
        } else if (call.traits().contains("locks")) {
            return kind(CauseId.KERNEL_LOCK, target, call, WaitDetail.FILE_LOCK);
        }
        return kind(
                isFile ? CauseId.FILE : CauseId.UNKNOWN,
                target,
                call,
                function.contains("balance_dirty_pages") ? WaitDetail.DIRTY_PAGES : stream);
    }

    private static String function(int tid) {
        return String.valueOf(KernelFiles.text("/proc/self/task/" + tid + "/wchan"));
    }

    private @Nullable String pathAt(long address) {
        byte[] bytes = new byte[PATH_BYTES];
        int length = memory.read(address, bytes);
        String path = CStrings.read(ByteBuffer.wrap(bytes), 0, length);
        return path.isEmpty() ? null : path;
    }
}
