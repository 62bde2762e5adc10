package dev.bpfjfr.linux.proc;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.BufferedReader;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * A line of /proc/self/net/tcp or tcp6.
 *
 * @param state the kernel's number for it
 * @param queued for a listener, the connections that wait to be accepted
 * @param retransmits how often the oldest segment that is still unacknowledged has timed out
 */
public record TcpSocket(
        long inode, InetSocketAddress local, InetSocketAddress remote, int state, long queued, int retransmits) {
    public static final int SYN_SENT = 2;
    public static final int LISTEN = 10;
    private static final int CLOSE = 7;
    private static final Pattern SPACES = Pattern.compile(" +");

    /**
     * Those of the network namespace that a process has open. The kernel walks the whole host's hash table for this, which
     * takes milliseconds.
     *
     * @return false if there are more lines than {@code most}, or if they could not be read
     */
    public static boolean readAll(int most, Consumer<TcpSocket> action) {
        return read(most, false, action);
    }

    /** The kernel lists listeners first, so this need not read the rest. */
    public static Set<Integer> listeningPorts(int most) {
        Set<Integer> ports = new HashSet<>();
        read(most, true, listener -> ports.add(listener.local.getPort()));
        return ports;
    }

    private static boolean read(int most, boolean onlyListeners, Consumer<TcpSocket> action) {
        int left = most;
        // A JVM's sockets are of IPv6 as a rule, whatever their peers are.
        for (String table : List.of("tcp6", "tcp")) {
            try (BufferedReader lines = Files.newBufferedReader(Path.of("/proc/self/net", table))) {
                lines.readLine();
                for (String line = lines.readLine(); line != null; line = lines.readLine()) {
                    if (--left < 0) {
                        return false;
                    }
                    TcpSocket socket = parse(line);
                    if (onlyListeners && (socket == null || !socket.isListening())) {
                        break;
                    } else if (socket != null) {
                        action.accept(socket);
                    }
                }
            } catch (NoSuchFileException e) {
                // The kernel has no IPv6.
            } catch (IOException e) {
                return false;
            }
        }
        return true;
    }

    /** Null for one without an inode, which has been closed or is not accepted yet. */
    static @Nullable TcpSocket parse(String line) throws UnknownHostException {
        String[] words = SPACES.split(line.strip(), 11);
        long inode = Long.parseLong(words[9]);
        return inode == 0
                ? null
                : new TcpSocket(
                        inode,
                        address(words[1]),
                        address(words[2]),
                        Integer.parseInt(words[3], 16),
                        Long.parseLong(words[4].substring(words[4].indexOf(':') + 1), 16),
                        Integer.parseInt(words[6], 16));
    }

    /** The host is printed as 32-bit words in the machine's byte order. */
    private static InetSocketAddress address(String text) throws UnknownHostException {
        int colon = text.indexOf(':');
        ByteBuffer host = ByteBuffer.allocate(colon / 2).order(LITTLE_ENDIAN);
        for (int at = 0; at < colon; at += 8) {
            host.putInt(Integer.parseUnsignedInt(text, at, at + 8, 16));
        }
        return new InetSocketAddress(
                InetAddress.getByAddress(host.array()), Integer.parseInt(text.substring(colon + 1), 16));
    }

    public boolean isListening() {
        return state == LISTEN;
    }

    /** Whether getpeername(2) succeeds in that state. */
    public static boolean hasPeer(int state) {
        return state != SYN_SENT && state != LISTEN && state != CLOSE;
    }

    /** The inode in a descriptor's link, or 0 if that is to no socket. */
    public static long inodeIn(@Nullable String link) {
        return link != null && link.startsWith("socket:[") ? Long.parseLong(link, 8, link.length() - 1, 10) : 0;
    }
}
