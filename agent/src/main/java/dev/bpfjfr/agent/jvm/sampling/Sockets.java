package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.jfr.hotspot.SocketDescriptors;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.proc.TcpSocket;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** What is known of the JVM's sockets. The table of its network namespace is read only when need be, and within a budget. */
final class Sockets {
    private static final int MAX_SOCKETS = 20_000;

    /** Listing more descriptors would take too long. */
    private static final int MAX_DESCRIPTORS = 10_000;

    private static final long LISTENERS_NANOS = TimeUnit.SECONDS.toNanos(5);

    /** @param isServers whether it is a listener, or a connection that one has accepted */
    record Connection(@Nullable String peer, boolean isConnecting, boolean isServers) {}

    private final TimeBudget budget;
    private final SocketDescriptors descriptors;
    private Set<Integer> listeningPorts = Set.of();
    private long listenersAreDue = System.nanoTime();

    Sockets(JdkAccess jdk, SamplerClock clock) throws ReflectiveOperationException {
        descriptors = new SocketDescriptors(jdk);
        budget = new TimeBudget(clock, 0.002, 300);
    }

    Connection describe(int fd, long inode) {
        SocketDescriptors.Socket socket = descriptors.describe(fd, TcpSocket::hasPeer);
        if (socket == null) {
            return new Connection(null, false, false);
        } else if (socket.tcpState() == TcpSocket.SYN_SENT) {
            // Only the table has the peer of a connection that is not yet made.
            TcpSocket listed = budget.isLeft() ? readTable().get(inode) : null;
            return new Connection(listed == null ? null : format(listed.remote()), true, false);
        }
        boolean isServers =
                socket.tcpState() == TcpSocket.LISTEN || (socket.tcpState() != 0 && isListenedOn(socket.localPort()));
        return new Connection(socket.peer() == null ? null : format(socket.peer()), false, isServers);
    }

    private boolean isListenedOn(int port) {
        long now = System.nanoTime();
        if (now - listenersAreDue >= 0 && budget.isLeft()) {
            listenersAreDue = now + LISTENERS_NANOS;
            listeningPorts = TcpSocket.listeningPorts(MAX_SOCKETS);
            budget.spendSince(now, 1);
        }
        return listeningPorts.contains(port);
    }

    /** By inode. Empty if it is too long. */
    private Map<Long, TcpSocket> readTable() {
        long start = System.nanoTime();
        Map<Long, TcpSocket> table = new HashMap<>();
        boolean isWhole = TcpSocket.readAll(MAX_SOCKETS, socket -> table.put(socket.inode(), socket));
        budget.spendSince(start, 1);
        return isWhole ? table : Map.of();
    }

    /** The sockets as they are now, under true for the JVM's own. Null if that is beyond the budget. */
    @Nullable
    Map<Boolean, List<TcpSocket>> byOwner() {
        // A socket that is opened or closed meanwhile is in one of the two lists.
        Set<Long> own = new HashSet<>();
        Map<Long, TcpSocket> table = budget.isLeft() && addOwn(own) ? readTable() : Map.of();
        return !table.isEmpty() && addOwn(own)
                ? table.values().stream().collect(Collectors.partitioningBy(socket -> own.contains(socket.inode())))
                : null;
    }

    private boolean addOwn(Set<Long> inodes) {
        long start = System.nanoTime();
        List<String> open = KernelFiles.names("/proc/self/fd");
        boolean isAffordable = open.size() <= MAX_DESCRIPTORS;
        if (isAffordable) {
            open.forEach(fd -> inodes.add(TcpSocket.inodeIn(KernelFiles.link("/proc/self/fd/" + fd))));
        }
        budget.spendSince(start, 1);
        return isAffordable;
    }

    static String format(InetSocketAddress address) {
        return EndpointsReader.format(address.getAddress(), address.getPort());
    }
}
