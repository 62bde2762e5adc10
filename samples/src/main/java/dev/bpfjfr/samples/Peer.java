package dev.bpfjfr.samples;

import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.time.Duration;
import java.util.concurrent.locks.LockSupport;

/** Stands in for another service: a thread on loopback that answers each byte after a delay. */
final class Peer {
    private Peer() {}

    /** Starts a peer, and returns the connection to it. Closing that ends the peer. */
    static Socket connect(String name, Duration delay) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, 0, InetAddress.getLoopbackAddress())) {
            Socket connection = new Socket(listener.getInetAddress(), listener.getLocalPort());
            Socket accepted = listener.accept();
            new Thread(() -> answer(accepted, delay), name).start();
            return connection;
        }
    }

    private static void answer(Socket caller, Duration delay) {
        try (caller) {
            while (caller.getInputStream().read() >= 0) {
                // On JDK 17, Thread.sleep rounds up to a millisecond.
                LockSupport.parkNanos(delay.toNanos());
                caller.getOutputStream().write(1);
            }
        } catch (IOException e) {
            System.err.println("demo: " + Thread.currentThread().getName() + " failed: " + e);
        }
    }
}
