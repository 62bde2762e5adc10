package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.ctypes.CMember;
import java.net.Inet6Address;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Reads {@code struct endpoints}: both ends of a socket. */
final class EndpointsReader {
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

    private final CMember family;
    private final CMember local;
    private final CMember localPort;
    private final CMember remote;
    private final CMember remotePort;
    private final CMember state;

    EndpointsReader(CMember endpoints) {
        family = endpoints.member("family");
        local = endpoints.member("local");
        localPort = endpoints.member("local_port");
        remote = endpoints.member("remote");
        remotePort = endpoints.member("remote_port");
        state = endpoints.member("state");
    }

    String local(ByteBuffer data, int base) {
        return text(local, localPort, data, base);
    }

    /** Null for a socket that has no peer. */
    @Nullable
    String remote(ByteBuffer data, int base) {
        return remotePort.read(data, base) == 0 ? null : text(remote, remotePort, data, base);
    }

    String state(ByteBuffer data, int base) {
        int number = state.readInt(data, base);
        return number >= 1 && number <= STATES.size() ? STATES.get(number - 1) : Integer.toString(number);
    }

    private String text(CMember host, CMember port, ByteBuffer data, int base) {
        byte[] bytes = new byte[family.read(data, base) == AF_INET6 ? 16 : 4];
        host.slice(data, base).get(bytes);
        try {
            // An IPv4 address on an IPv6 socket comes out as IPv4.
            InetAddress address = InetAddress.getByAddress(bytes);
            return (address instanceof Inet6Address ? "[" + address.getHostAddress() + "]" : address.getHostAddress())
                    + ":" + port.read(data, base);
        } catch (UnknownHostException e) {
            throw new IllegalStateException("An address has 4 or 16 bytes", e);
        }
    }
}
