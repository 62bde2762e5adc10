package dev.bpfjfr.agent.jvm.sampling;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.linux.proc.NetworkCounters;
import dev.bpfjfr.linux.proc.TcpSocket;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** Writes the retransmits and overflows of the JVM's network namespace, and names its own sockets where they show them. */
final class NetworkWriter {
    private static final String SELF = "/proc/self";
    private static final int MAX_NAMED_RETRANSMITS = 200;

    private final DistinctEnds ends = new DistinctEnds();
    private final Sockets sockets;
    private final EventRelay.Type summaryType;
    private final EventRelay.Type retransmitType;
    private final EventRelay.Type overflowType;
    private long retransmits;
    private long overflows;
    private long readAt;
    private boolean isShared = true;

    /** By inode, the timeouts that have an event already. */
    private Map<Long, Integer> timeouts = Map.of();

    NetworkWriter(EventRelay relay, Sockets sockets) {
        this.sockets = sockets;
        summaryType = relay.declare(ContainerEvents.NETWORK);
        retransmitType = relay.declare(KernelEvents.TCP_RETRANSMIT);
        overflowType = relay.declare(WaitEvents.LISTEN_OVERFLOW);
        restart();
    }

    /** The time until now is not to be written. */
    void restart() {
        retransmits = NetworkCounters.retransmits(SELF);
        overflows = NetworkCounters.listenOverflows(SELF);
        readAt = System.nanoTime();
    }

    void eachSecond() {
        long now = System.nanoTime();
        long moreRetransmits = Math.max(0, NetworkCounters.retransmits(SELF) - retransmits);
        long moreOverflows = Math.max(0, NetworkCounters.listenOverflows(SELF) - overflows);
        retransmits += moreRetransmits;
        overflows += moreOverflows;
        if (moreRetransmits + moreOverflows > 0) {
            Map<Boolean, List<TcpSocket>> all = sockets.byOwner();
            if (all != null) {
                List<TcpSocket> own = requireNonNull(all.get(true));
                List<TcpSocket> others = requireNonNull(all.get(false));
                isShared = !others.isEmpty();
                nameRetransmits(own, Math.min(MAX_NAMED_RETRANSMITS, moreRetransmits), now);
                nameOverflows(own, others, moreOverflows, now);
            }
            RecordWriter record = new RecordWriter(ContainerEvents.NETWORK)
                    .set(ContainerEvents.RETRANSMITS, moreRetransmits)
                    .set(ContainerEvents.LISTEN_OVERFLOWS, moreOverflows)
                    .set(ContainerEvents.SHARED, isShared);
            summaryType.commit(readAt, now - readAt, record.finish());
        }
        readAt = now;
    }

    /** A socket shows its timeouts only until the segment is acknowledged, so those that were repaired quickly stay unnamed. */
    private void nameRetransmits(List<TcpSocket> own, long most, long now) {
        Map<Long, Integer> seen = new HashMap<>();
        long left = most;
        for (TcpSocket socket : own) {
            for (int i = timeouts.getOrDefault(socket.inode(), 0); i < socket.retransmits() && left > 0; i++, left--) {
                RecordWriter record = new RecordWriter(KernelEvents.TCP_RETRANSMIT)
                        .set(KernelEvents.LOCAL_ADDRESS, Sockets.format(socket.local()))
                        .set(KernelEvents.REMOTE_ADDRESS, Sockets.format(socket.remote()))
                        .set(KernelEvents.TCP_STATE, EndpointsReader.stateName(socket.state()));
                retransmitType.commit(readAt, Math.max(0, ends.near(now) - readAt), record.finish());
            }
            if (socket.retransmits() > 0) {
                seen.put(socket.inode(), socket.retransmits());
            }
        }
        timeouts = seen;
    }

    /** They are a listener's if it is the only one, or the only one that has connections waiting. */
    private void nameOverflows(List<TcpSocket> own, List<TcpSocket> others, long count, long now) {
        List<TcpSocket> listeners = Stream.concat(own.stream(), others.stream())
                .filter(TcpSocket::isListening)
                .toList();
        List<TcpSocket> suspects = listeners.size() == 1
                ? listeners
                : listeners.stream().filter(listener -> listener.queued() > 0).toList();
        if (count > 0 && suspects.size() == 1 && own.contains(suspects.get(0))) {
            RecordWriter record = new RecordWriter(WaitEvents.LISTEN_OVERFLOW)
                    .set(
                            KernelEvents.LOCAL_ADDRESS,
                            Sockets.format(suspects.get(0).local()))
                    .set(WaitEvents.COUNT, count)
                    .set(CommonFields.ESTIMATED, true);
            overflowType.commit(readAt, now - readAt, record.finish());
        }
    }
}
