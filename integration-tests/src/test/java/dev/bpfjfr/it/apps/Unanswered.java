package dev.bpfjfr.it.apps;

import java.net.ServerSocket;
import java.nio.channels.SocketChannel;

/** Prints the port of a listener that accepts nothing, and keeps trying to connect to it during a pause. */
public final class Unanswered {
    private Unanswered() {}

    public static void main(String[] none) throws Exception {
        try (ServerSocket listener = new ServerSocket(0, 1, Peer.LOOPBACK)) {
            for (int i = 0; i < 5; i++) {
                SocketChannel client = SocketChannel.open();
                client.configureBlocking(false);
                client.connect(listener.getLocalSocketAddress());
            }
            System.out.println(listener.getLocalPort());
            Script.pause();
        }
    }
}
