package dev.bpfjfr.linux.process;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.locks.ReentrantReadWriteLock;

/** A Unix stream socket that can pass file descriptors. Any thread may use it, or close it while others do. */
public final class UnixSocket implements Resource {
    private static final int AF_UNIX = 1;
    private static final int STREAM_CLOEXEC = 1 | 0x80000;
    private static final int SOL_SOCKET = 1;
    private static final int SO_PEERCRED = 17;
    private static final int SO_RCVTIMEO = 20;
    private static final int SO_SNDTIMEO = 21;
    private static final int SCM_RIGHTS = 1;
    private static final int MSG_NOSIGNAL = 0x4000;
    private static final int MSG_CMSG_CLOEXEC = 0x40000000;
    private static final int SHUT_RDWR = 2;
    private static final int MAX_CHUNK = 1 << 16;

    /** A message is laid out as its msghdr, one iovec, a control message with one descriptor, and the data. */
    private static final int IOVEC_AT = 56;

    private static final int CONTROL_AT = 72;
    private static final int CONTROL_BYTES = 20;
    private static final int DATA_AT = 96;

    private final Fd fd;

    /** Keeps the file descriptor from being closed, and its number reused, while a system call is using it. */
    private final ReentrantReadWriteLock closing = new ReentrantReadWriteLock();

    private final Queue<Fd> received = new ConcurrentLinkedQueue<>();
    private volatile boolean acceptsDescriptors;
    private volatile int toPass = -1;

    public UnixSocket(Fd fd) {
        this.fd = fd;
    }

    public static List<UnixSocket> pair() throws IOException {
        try (NativeMemory ends = NativeMemory.zeroed(2 * Integer.BYTES)) {
            check("socketpair", Syscall.SOCKETPAIR.call(AF_UNIX, STREAM_CLOEXEC, 0, ends.address(), 0, 0));
            return List.of(
                    new UnixSocket(new Fd(ends.bytes().getInt(0))),
                    new UnixSocket(new Fd(ends.bytes().getInt(4))));
        }
    }

    /** Connects to the socket file that a descriptor refers to. */
    public static UnixSocket connect(Fd file, Duration timeout) throws IOException {
        byte[] path = ("/proc/self/fd/" + file.number()).getBytes(UTF_8);
        try (Resources owner = new Resources();
                NativeMemory address = NativeMemory.zeroed(path.length + 3)) {
            UnixSocket socket =
                    owner.own(new UnixSocket(new Fd(check("socket", Syscall.SOCKET.call(AF_UNIX, STREAM_CLOEXEC, 0)))));
            socket.setWriteTimeout(timeout).setReadTimeout(timeout);
            address.bytes().putShort(0, (short) AF_UNIX).put(2, path);
            check("connect", Syscall.CONNECT.call(socket.number(), address.address(), path.length + 3L));
            owner.transfer();
            return socket;
        }
    }

    private static long check(String call, long result) throws IOException {
        if (Errno.EAGAIN.isIn(result)) {
            throw new IOException("the other side does not answer");
        } else if (result < 0) {
            throw new SocketCallException(call, Errno.of(result));
        }
        return result;
    }

    public int number() {
        return fd.number();
    }

    /**
     * The peer's pid, from {@code SO_PEERCRED}: the process that listened, or that created the pair. 0 if it is outside
     * this PID namespace, or if the descriptor is not a socket.
     */
    public int peerPid() {
        try (NativeMemory credentials = NativeMemory.zeroed(16)) {
            credentials.bytes().putInt(12, 12);
            long result = call(
                    Syscall.GETSOCKOPT, SOL_SOCKET, SO_PEERCRED, credentials.address(), credentials.address() + 12);
            return result < 0 ? 0 : credentials.bytes().getInt(0);
        }
    }

    /** A read that waits longer fails. Zero means no limit. */
    public UnixSocket setReadTimeout(Duration timeout) {
        return setTimeout(SO_RCVTIMEO, timeout);
    }

    public UnixSocket setWriteTimeout(Duration timeout) {
        return setTimeout(SO_SNDTIMEO, timeout);
    }

    private UnixSocket setTimeout(int option, Duration timeout) {
        try (NativeMemory time = NativeMemory.zeroed(16)) {
            time.bytes().putLong(0, timeout.toSeconds()).putLong(Long.BYTES, timeout.toNanosPart() / 1000);
            call(Syscall.SETSOCKOPT, SOL_SOCKET, option, time.address(), 16);
        }
        return this;
    }

    /** Without this, the kernel closes any descriptor that the peer sends. */
    public UnixSocket acceptDescriptors() {
        acceptsDescriptors = true;
        return this;
    }

    /** Sends a copy of the descriptor with the next bytes that are written. */
    public void passWithNextWrite(int descriptor) {
        toPass = descriptor;
    }

    /** The oldest descriptor that came with the bytes read so far. */
    public Fd takeDescriptor() throws IOException {
        Fd first = received.poll();
        if (first == null) {
            throw new IOException("a descriptor did not arrive, perhaps for lack of a free number");
        }
        return first;
    }

    private long call(Syscall syscall, long b, long c, long d, long e) {
        closing.readLock().lock();
        try {
            long result;
            do {
                result = syscall.call(fd.number(), b, c, d, e, 0);
            } while (Errno.EINTR.isIn(result));
            return result;
        } finally {
            closing.readLock().unlock();
        }
    }

    private static NativeMemory message(int length, boolean withControl) {
        NativeMemory message = NativeMemory.zeroed(DATA_AT + length);
        message.bytes()
                .putLong(16, message.address() + IOVEC_AT)
                .putLong(24, 1)
                .putLong(IOVEC_AT, message.address() + DATA_AT)
                .putLong(IOVEC_AT + 8, length);
        if (withControl) {
            message.bytes().putLong(32, message.address() + CONTROL_AT).putLong(40, CONTROL_BYTES);
        }
        return message;
    }

    public InputStream input() {
        return new InputStream() {
            @Override
            public int read() throws IOException {
                byte[] one = new byte[1];
                return read(one, 0, 1) < 0 ? -1 : Byte.toUnsignedInt(one[0]);
            }

            @Override
            public int read(byte[] into, int offset, int length) throws IOException {
                return length == 0 ? 0 : receive(into, offset, Math.min(length, MAX_CHUNK));
            }
        };
    }

    private int receive(byte[] into, int offset, int length) throws IOException {
        try (NativeMemory message = message(length, acceptsDescriptors)) {
            int count = (int) check("recvmsg", call(Syscall.RECVMSG, message.address(), MSG_CMSG_CLOEXEC, 0, 0));
            ByteBuffer bytes = message.bytes();
            if (bytes.getLong(CONTROL_AT) == CONTROL_BYTES && bytes.getInt(CONTROL_AT + 12) == SCM_RIGHTS) {
                received.add(new Fd(bytes.getInt(CONTROL_AT + 16)));
            }
            bytes.get(DATA_AT, into, offset, count);
            return count == 0 ? -1 : count;
        }
    }

    public OutputStream output() {
        return new OutputStream() {
            @Override
            public void write(int value) throws IOException {
                write(new byte[] {(byte) value}, 0, 1);
            }

            @Override
            public void write(byte[] from, int offset, int length) throws IOException {
                for (int sent = 0; sent < length; ) {
                    sent += send(from, offset + sent, Math.min(length - sent, MAX_CHUNK));
                }
            }

            @Override
            public void close() {
                hangUp();
            }
        };
    }

    private int send(byte[] from, int offset, int length) throws IOException {
        int passed = toPass;
        toPass = -1;
        try (NativeMemory message = message(length, passed >= 0)) {
            message.bytes()
                    .putLong(CONTROL_AT, CONTROL_BYTES)
                    .putInt(CONTROL_AT + 8, SOL_SOCKET)
                    .putInt(CONTROL_AT + 12, SCM_RIGHTS)
                    .putInt(CONTROL_AT + 16, passed)
                    .put(DATA_AT, from, offset, length);
            return (int) check("sendmsg", call(Syscall.SENDMSG, message.address(), MSG_NOSIGNAL, 0, 0));
        }
    }

    /** Ends the connection for every process that holds either end, and wakes whoever waits on it. */
    public void hangUp() {
        call(Syscall.SHUTDOWN, SHUT_RDWR, 0, 0, 0);
    }

    /** Closes only this descriptor. Call {@link #hangUp} first if another thread may be blocked on it. */
    @Override
    public void close() {
        closing.writeLock().lock();
        try {
            fd.close();
            received.forEach(Fd::close);
        } finally {
            closing.writeLock().unlock();
        }
    }
}
