package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.proc.TcpSocket;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import java.net.InetSocketAddress;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** The TCP sockets of the JVM's network namespace, as of the last time that the budget allowed reading them. */
final class Sockets {
    private static final int MAX_SOCKETS = 20_000;

    /** Listing more descriptors would take too long. */
    private static final int MAX_DESCRIPTORS = 10_000;

    final TimeBudget budget;

    private final Map<Long, TcpSocket> byInode = new HashMap<>();
    private final Set<Integer> listeningPorts = new HashSet<>();

    /** Sockets that the table lacked, such as those of UDP and Unix, with their peers if they have one. */
    private final Map<Long, @Nullable InetSocketAddress> others = new HashMap<>();

    private long readAt;

    Sockets(SamplerClock clock) {
        budget = new TimeBudget(clock, 0.002, 300);
    }

    /** Null if it is no TCP socket, or is not known. */
    @Nullable
    TcpSocket find(long inode) {
        if (!byInode.containsKey(inode) && !others.containsKey(inode) && budget.isLeft()) {
            read();
            if (others.size() >= MAX_SOCKETS) {
                others.clear();
            }
            if (!byInode.containsKey(inode)) {
                long start = System.nanoTime();
                others.put(inode, TcpSocket.udpPeer(inode, MAX_SOCKETS));
                budget.spendSince(start, 1);
            }
        }
        return byInode.get(inode);
    }

    /** For a socket that {@link #find} has been asked for. Null if it is not known. */
    @Nullable
    String peerOf(long inode) {
        TcpSocket socket = byInode.get(inode);
        InetSocketAddress peer = socket != null ? socket.remote() : others.get(inode);
        return peer == null ? null : format(peer);
    }

    /** A socket keeps its addresses, but its state holds only if this does. */
    boolean wereReadSince(long time) {
        return readAt - time >= 0;
    }

    boolean isAccepted(TcpSocket socket) {
        return listeningPorts.contains(socket.local().getPort());
    }

    private boolean read() {
        readAt = System.nanoTime();
        byInode.clear();
        listeningPorts.clear();
        boolean isWhole = TcpSocket.readAll(MAX_SOCKETS, socket -> {
            byInode.put(socket.inode(), socket);
            if (socket.isListening()) {
                listeningPorts.add(socket.local().getPort());
            }
        });
        budget.spendSince(readAt, 1);
        return isWhole;
    }

    /** The sockets as they are now, under true for the JVM's own. Null if that is beyond the budget. */
    @Nullable
    Map<Boolean, List<TcpSocket>> byOwner() {
        if (!budget.isLeft()) {
            return null;
        }
        // A socket that is opened or closed meanwhile is in one of the two lists.
        Set<Long> own = new HashSet<>();
        return addOwn(own) && read() && addOwn(own)
                ? byInode.values().stream().collect(Collectors.partitioningBy(socket -> own.contains(socket.inode())))
                : null;
    }

    private boolean addOwn(Set<Long> inodes) {
        long start = System.nanoTime();
        List<String> descriptors = KernelFiles.names("/proc/self/fd");
        boolean isAffordable = descriptors.size() <= MAX_DESCRIPTORS;
        if (isAffordable) {
            descriptors.forEach(fd -> inodes.add(TcpSocket.inodeIn(KernelFiles.link("/proc/self/fd/" + fd))));
        }
        budget.spendSince(start, 1);
        return isAffordable;
    }

    static String format(InetSocketAddress address) {
        return EndpointsReader.format(address.getAddress(), address.getPort());
    }
}
