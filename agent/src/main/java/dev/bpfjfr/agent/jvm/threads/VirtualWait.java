package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.waits.EndpointsReader;
import java.net.InetAddress;
import org.jspecify.annotations.Nullable;

/**
 * What an unmounted virtual thread waits for. So that a hook allocates nothing, a kind of wait is a subject and a code.
 * The subject is a peer's address or the class that the thread parks on.
 */
public enum VirtualWait {
    CARRIER,
    SOCKET,
    PARK,
    MONITOR_ENTER,
    MONITOR_WAIT,
    /** Stands for the kinds that found no room in a span. */
    UNKNOWN;

    private static final VirtualWait[] ALL = values();
    private static final int TIMED_OUT = 1 << 3;
    private static final int PORT_SHIFT = 4;

    @SuppressWarnings("EnumOrdinal") // A code is never stored.
    public int code(int port, boolean timedOut) {
        return port << PORT_SHIFT | (timedOut ? TIMED_OUT : 0) | ordinal();
    }

    public static WaitKind kind(@Nullable Object subject, int code) {
        boolean timedOut = (code & TIMED_OUT) != 0;
        return switch (ALL[code & (TIMED_OUT - 1)]) {
            case CARRIER -> kind(CauseId.CARRIER, null, false);
            case SOCKET -> kind(CauseId.SOCKET, peer(subject, code >> PORT_SHIFT), timedOut);
            case PARK ->
                subject instanceof Class<?> type
                        ? kind(CauseId.ofParkingOn(type.getName()), type.getName(), timedOut)
                        : kind(timedOut ? CauseId.SLEEP : CauseId.THREAD, null, false);
            case MONITOR_ENTER -> kind(CauseId.LOCK, null, false);
            case MONITOR_WAIT -> kind(CauseId.THREAD, Object.class.getName(), timedOut);
            case UNKNOWN -> kind(CauseId.UNKNOWN, null, false);
        };
    }

    private static WaitKind kind(CauseId cause, @Nullable String target, boolean timedOut) {
        return new WaitKind(cause, target, null, null, false, timedOut);
    }

    private static @Nullable String peer(@Nullable Object address, int port) {
        if (address instanceof InetAddress host) {
            return EndpointsReader.format(host, port);
        }
        return address == null || address.toString().isEmpty() ? null : address.toString();
    }
}
