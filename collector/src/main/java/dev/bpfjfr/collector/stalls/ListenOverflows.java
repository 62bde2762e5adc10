package dev.bpfjfr.collector.stalls;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.proc.NetworkCounters;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes {@code kernel.ListenOverflow}, from each listening socket's count of drops. That also counts stray segments, so
 * it is believed only as far as the network namespace's count of overflows has grown too.
 */
final class ListenOverflows {
    private static final int MAX_LISTENERS = 256;
    private static final int FORGET_SECONDS = 10;

    private final StallPrograms programs;
    private final Output output;
    private final EndpointsReader ends;
    private final int recordBytes;
    private final CMember sock;
    private final CMember drops;
    private final CMember backlog;
    private final CMember closed;
    private final int endsAt;
    private final String process;

    /** By the socket's address in the kernel. */
    private final Map<Long, Listener> listeners = new HashMap<>();

    private boolean watching;
    private long overflows;
    private long unclaimedOverflows;
    private long overflowsWhenForgotten;
    private long seconds;

    /** A socket's drops as of an instant. */
    private record Listener(String address, int drops, long time) {}

    ListenOverflows(StallPrograms programs, FeatureContext context) {
        this.programs = programs;
        output = context.output(WaitEvents.LISTEN_OVERFLOW);
        ends = new EndpointsReader(programs.waitLayout());
        CMember listener = programs.types().struct("listener");
        recordBytes = listener.size();
        sock = listener.member("sock");
        drops = listener.member("drops");
        backlog = listener.member("backlog");
        closed = listener.member("closed");
        endsAt = listener.member("endpoints").offset();
        process = "/proc/" + context.tracee().pid();
    }

    boolean isWanted() {
        return output.isEnabled();
    }

    /** To be called when the hooks may have changed. */
    void applySettings() throws BpfException {
        boolean watched = watching;
        watching = programs.followsSockets() && isWanted();
        if (watching && !watched) {
            listeners.clear();
            overflows = NetworkCounters.listenOverflows(process);
            programs.findListeners();
        }
    }

    /** Takes the {@code struct listener} of a socket that has started or stopped listening. */
    void record(ByteBuffer data, int base) {
        long address = sock.read(data, base);
        if (closed.read(data, base) != 0) {
            update(data, base);
            listeners.remove(address);
        } else if (watching && listeners.size() < MAX_LISTENERS) {
            listeners.putIfAbsent(
                    address,
                    new Listener(ends.local(data, base + endsAt), drops.readInt(data, base), KernelClock.now()));
        }
    }

    void eachSecond() throws BpfException {
        List<Long> sockets = watching ? List.copyOf(listeners.keySet()) : List.of();
        for (int from = 0; from < sockets.size(); from += programs.addressesAtOnce()) {
            ByteBuffer records = ByteBuffer.wrap(programs.readListeners(sockets.subList(from, sockets.size())))
                    .order(LITTLE_ENDIAN);
            for (int at = 0; at < records.limit(); at += recordBytes) {
                // One that has just been closed may be another socket by now. Its last record is on the way.
                if (ends.state(records, at + endsAt).equals("LISTEN")) {
                    update(records, at);
                }
            }
        }
        // Other processes' overflows must not pile up, to vouch for stray segments later.
        if (watching && ++seconds % FORGET_SECONDS == 0) {
            claim(0);
            unclaimedOverflows = Math.min(unclaimedOverflows, overflows - overflowsWhenForgotten);
            overflowsWhenForgotten = overflows;
        }
    }

    private void update(ByteBuffer data, int base) {
        Listener before = listeners.get(sock.read(data, base));
        if (before == null) {
            return;
        }
        Listener now = new Listener(before.address, drops.readInt(data, base), KernelClock.now());
        listeners.put(sock.read(data, base), now);
        long count = now.drops > before.drops ? claim(now.drops - before.drops) : 0;
        if (count > 0) {
            output.emit(
                    before.time,
                    now.time - before.time,
                    output.newRecord()
                            .set(KernelEvents.LOCAL_ADDRESS, now.address)
                            .set(WaitEvents.COUNT, count)
                            .set(WaitEvents.BACKLOG, backlog.read(data, base)));
        }
    }

    /** How many of these drops were overflows, at most. */
    private long claim(long dropped) {
        long latest = Math.max(overflows, NetworkCounters.listenOverflows(process));
        unclaimedOverflows += latest - overflows;
        overflows = latest;
        long claimed = Math.min(dropped, unclaimedOverflows);
        unclaimedOverflows -= claimed;
        return claimed;
    }
}
