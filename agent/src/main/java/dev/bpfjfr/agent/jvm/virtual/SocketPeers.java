package dev.bpfjfr.agent.jvm.virtual;

import dev.bpfjfr.agent.jvm.hooks.Accessor;
import dev.bpfjfr.agent.jvm.hooks.Hooks;
import java.net.InetSocketAddress;
import java.net.SocketImpl;
import java.nio.channels.DatagramChannel;
import java.nio.channels.SocketChannel;
import org.jspecify.annotations.Nullable;

/** Reads a socket's peer from its fields, since the getters take locks. */
final class SocketPeers {
    private final Accessor address;
    private final Accessor port;
    private final Accessor remoteAddress;

    SocketPeers(Hooks hooks) throws ClassNotFoundException {
        Class<?> socket = Class.forName("sun.nio.ch.NioSocketImpl", false, null);
        address = hooks.in("java.net.SocketImpl").field("address").prepare(socket);
        port = hooks.in("java.net.SocketImpl").numberField("port").prepare(socket);
        remoteAddress = hooks.in("sun.nio.ch.SocketChannelImpl")
                .field("remoteAddress")
                .prepare(Class.forName("sun.nio.ch.SocketChannelImpl", false, null))
                .prepare(Class.forName("sun.nio.ch.DatagramChannelImpl", false, null));
    }

    /** An {@link InetAddress}, or the address of a Unix socket. Null for a listener or a pipe. */
    @Nullable
    Object host(Object socket) throws Throwable {
        if (socket instanceof SocketImpl) {
            return port.getNumber(socket) == 0 ? null : address.get(socket);
        }
        Object remote = remote(socket);
        return remote instanceof InetSocketAddress inet ? inet.getAddress() : remote;
    }

    int port(Object socket) throws Throwable {
        if (socket instanceof SocketImpl) {
            return (int) port.getNumber(socket);
        }
        return remote(socket) instanceof InetSocketAddress inet ? inet.getPort() : 0;
    }

    private @Nullable Object remote(Object channel) throws Throwable {
        return channel instanceof SocketChannel || channel instanceof DatagramChannel
                ? remoteAddress.get(channel)
                : null;
    }
}
