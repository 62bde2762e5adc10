package dev.bpfjfr.agent.stalls;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code struct endpoints} of {@code stalls/records.h}. */
record Endpoints(ByteBuffer data, int offset) {
    private static final int AF_INET6 = 10;
    private static final List<String> STATES = List.of(
            "ESTABLISHED",
            "SYN_SENT",
            "SYN_RECV",
            "FIN_WAIT1",
            "FIN_WAIT2",
            "TIME_WAIT",
            "CLOSE",
            "CLOSE_WAIT",
            "LAST_ACK",
            "LISTEN",
            "CLOSING");

    String local() {
        return text(0, data.getChar(offset + 34));
    }

    /** Null for a socket that has no peer. */
    @Nullable
    String remote() {
        int port = data.getChar(offset + 36);
        return port == 0 ? null : text(16, port);
    }

    String state() {
        int state = data.getChar(offset + 38);
        return state >= 1 && state <= STATES.size() ? STATES.get(state - 1) : Integer.toString(state);
    }

    private String text(int at, int port) {
        byte[] bytes = new byte[data.getChar(offset + 32) == AF_INET6 ? 16 : 4];
        data.get(offset + at, bytes);
        try {
            // An IPv4 address on an IPv6 socket comes out as IPv4.
            InetAddress address = InetAddress.getByAddress(bytes);
            return (address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress())
                    + ":" + port;
        } catch (UnknownHostException e) {
            throw new IllegalStateException("An address has 4 or 16 bytes", e);
        }
    }
}
