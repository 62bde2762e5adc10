package dev.bpfjfr.protocol.waits;

import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads the {@code struct endpoints} at an index: both ends of a socket. */
public final class EndpointsReader {
    private static final int AF_INET6 = 10;

    /** The kernel's TCP states, which count from 1. */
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

    private final int family;
    private final int local;
    private final int localPort;
    private final int remote;
    private final int remotePort;
    private final int state;

    public EndpointsReader(WaitLayout layout) {
        family = layout.get("endpoints.family");
        local = layout.get("endpoints.local");
        localPort = layout.get("endpoints.local_port");
        remote = layout.get("endpoints.remote");
        remotePort = layout.get("endpoints.remote_port");
        state = layout.get("endpoints.state");
    }

    public String local(ByteBuffer data, int at) {
        return text(local, localPort, data, at);
    }

    /** Null for a socket that has no peer. */
    public @Nullable String remote(ByteBuffer data, int at) {
        return data.getChar(at + remotePort) == 0 ? null : text(remote, remotePort, data, at);
    }

    public String state(ByteBuffer data, int at) {
        return stateName(data.getChar(at + state));
    }

    public static String stateName(int number) {
        return number >= 1 && number <= STATES.size() ? STATES.get(number - 1) : Integer.toString(number);
    }

    /** As the targets of waits spell it. */
    public static String format(InetAddress address, int port) {
        return (address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress()) + ":"
                + port;
    }

    private String text(int host, int port, ByteBuffer data, int at) {
        byte[] bytes = new byte[data.getChar(at + family) == AF_INET6 ? 16 : 4];
        data.get(at + host, bytes);
        try {
            // An IPv4 address on an IPv6 socket comes out as IPv4.
            return format(InetAddress.getByAddress(bytes), data.getChar(at + port));
        } catch (UnknownHostException e) {
            throw new IllegalStateException("An address has 4 or 16 bytes", e);
        }
    }
}
