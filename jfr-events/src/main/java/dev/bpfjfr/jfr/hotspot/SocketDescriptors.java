package dev.bpfjfr.jfr.hotspot;

import java.io.FileDescriptor;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.net.InetSocketAddress;
import java.util.function.IntPredicate;
import org.jspecify.annotations.Nullable;

/** Asks the kernel about a socket by its descriptor's number, through the JDK's own native methods. */
public final class SocketDescriptors {
    private static final int SOL_SOCKET = 1;
    private static final int SO_PROTOCOL = 38;
    private static final int SO_DOMAIN = 39;
    private static final int AF_INET = 2;
    private static final int AF_INET6 = 10;
    private static final int IPPROTO_TCP = 6;
    private static final int TCP_INFO = 11;

    /**
     * @param tcpState the kernel's number for it; 0 for another protocol
     * @param peer null unless it is connected
     */
    public record Socket(
            int tcpState, int localPort, @Nullable InetSocketAddress peer) {}

    private final MethodHandle newDescriptor;
    private final MethodHandle option;
    private final MethodHandle localPort;
    private final MethodHandle peer;

    /** This does not initialise the JDK's networking, which would fix properties that the application may yet set. */
    public SocketDescriptors(JdkAccess jdk) throws ReflectiveOperationException {
        Class<?> descriptor = FileDescriptor.class;
        newDescriptor = jdk.lookupIn(descriptor.getModule(), descriptor.getName())
                .findConstructor(descriptor, MethodType.methodType(void.class, int.class));
        MethodHandles.Lookup lookup = jdk.lookupIn(descriptor.getModule(), "sun.nio.ch.Net");
        Class<?> net = lookup.lookupClass();
        option = lookup.findStatic(
                net,
                "getIntOption0",
                MethodType.methodType(int.class, descriptor, boolean.class, int.class, int.class));
        localPort = lookup.findStatic(net, "localPort", MethodType.methodType(int.class, descriptor));
        peer = lookup.findStatic(net, "remoteAddress", MethodType.methodType(InetSocketAddress.class, descriptor));
    }

    /**
     * Null unless it is a socket of IPv4 or IPv6, and for an unconnected one of UDP.
     *
     * @param hasPeer which TCP states have one. Asking in another throws, which JFR counts among the application's exceptions
     */
    public @Nullable Socket describe(int fd, IntPredicate hasPeer) {
        try {
            FileDescriptor socket = (FileDescriptor) newDescriptor.invokeExact(fd);
            int domain = (int) option.invokeExact(socket, false, SOL_SOCKET, SO_DOMAIN);
            if (domain != AF_INET && domain != AF_INET6) {
                return null;
            }
            boolean isTcp = (int) option.invokeExact(socket, false, SOL_SOCKET, SO_PROTOCOL) == IPPROTO_TCP;
            // The state is the first byte of struct tcp_info.
            int state = isTcp ? (int) option.invokeExact(socket, false, IPPROTO_TCP, TCP_INFO) & 0xff : 0;
            return new Socket(
                    state,
                    (int) localPort.invokeExact(socket),
                    !isTcp || hasPeer.test(state) ? (InetSocketAddress) peer.invokeExact(socket) : null);
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            return null;
        }
    }
}
