package dev.bpfjfr.linux.net;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.function.Consumer;

/** Runs rtnetlink dumps one after the other, in the network namespace of the thread that created it. */
public final class RouteSocket implements Resource {
    private static final int AF_NETLINK = 16;
    private static final int NETLINK_ROUTE = 0;

    /** The kernel produces a dump during the read, so there is never anything to wait for. */
    private static final int RAW_NONBLOCK_CLOEXEC = 3 | 0x800 | 0x80000;

    private static final short REQUEST_DUMP = 0x301;
    private static final int NLM_F_DUMP_INTR = 0x10;
    private static final int NLMSG_ERROR = 2;
    private static final int NLMSG_DONE = 3;
    private static final int SOCKADDR_NL_BYTES = 12;
    private static final int HEADER_BYTES = 16;
    private static final int BUFFER_BYTES = 32 << 10;

    private record Dump(int type, ByteBuffer request, Consumer<ByteBuffer> handler) {}

    private final NativeMemory buffer = NativeMemory.zeroed(BUFFER_BYTES);
    private final Fd socket = new Fd(Syscall.SOCKET.call(AF_NETLINK, RAW_NONBLOCK_CLOEXEC, NETLINK_ROUTE));
    private final Deque<Dump> dumps = new ArrayDeque<>();
    private boolean sent;
    private boolean complete = true;

    public RouteSocket() {
        // Once it is connected to the kernel, a process that administers the namespace cannot send to it.
        buffer.bytes().putShort(0, (short) AF_NETLINK);
        Syscall.CONNECT.call(socket.number(), buffer.address(), SOCKADDR_NL_BYTES);
    }

    /** A zeroed request, without its netlink header. */
    public static ByteBuffer request(int bytes) {
        return ByteBuffer.allocate(bytes).order(LITTLE_ENDIAN);
    }

    /** Queues a dump. The handler gets each message without its netlink header, must not keep it, and may queue more. */
    public void dump(int type, ByteBuffer request, Consumer<ByteBuffer> handler) {
        dumps.add(new Dump(type, request, handler));
    }

    /** Reads one datagram. False once every dump has ended. */
    public boolean step() {
        Dump dump = dumps.peek();
        if (dump == null) {
            return false;
        }
        sent = sent || send(dump);
        long length = sent ? Syscall.READ.call(socket.number(), buffer.address(), BUFFER_BYTES) : -1;
        if (length <= 0 || !handle(dump, (int) length)) {
            // The rest of this dump would be taken for the next one's.
            complete = false;
            dumps.clear();
        }
        return !dumps.isEmpty();
    }

    private boolean send(Dump dump) {
        int length = HEADER_BYTES + dump.request.limit();
        buffer.bytes()
                .putInt(0, length)
                .putShort(4, (short) dump.type)
                .putShort(6, REQUEST_DUMP)
                .putLong(8, 0)
                .put(HEADER_BYTES, dump.request, 0, dump.request.limit());
        return Syscall.WRITE.call(socket.number(), buffer.address(), length) == length;
    }

    /** False if a message was cut short. */
    private boolean handle(Dump dump, int received) {
        ByteBuffer bytes = buffer.bytes();
        for (int at = 0; at + HEADER_BYTES <= received; at += Attributes.aligned(bytes.getInt(at))) {
            int length = bytes.getInt(at);
            if (length < HEADER_BYTES + Integer.BYTES || length > received - at) {
                return false;
            }
            ByteBuffer payload =
                    bytes.slice(at + HEADER_BYTES, length - HEADER_BYTES).order(LITTLE_ENDIAN);
            int type = bytes.getShort(at + 4);
            complete &= (bytes.getShort(at + 6) & NLM_F_DUMP_INTR) == 0;
            if (type == NLMSG_DONE || type == NLMSG_ERROR) {
                complete &= payload.getInt(0) >= 0;
                dumps.remove();
                sent = false;
                break;
            }
            dump.handler.accept(payload);
        }
        return true;
    }

    /** False if a dump failed, or the kernel's list changed under it. */
    public boolean isComplete() {
        return complete;
    }

    @Override
    public void close() {
        socket.close();
        buffer.close();
    }
}
