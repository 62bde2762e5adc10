package dev.bpfjfr.bench.workloads;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.net.Socket;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;

/** As many threads as its argument says, each of which blocks in a socket read for 15 ms at a time. */
public final class SocketReaders {
    private static final int READ_MILLIS = 15;

    private final List<Socket> writers = new ArrayList<>();
    private final Latencies latencies = new Latencies();

    private SocketReaders(int count) throws IOException {
        try (ServerSocket listener = new ServerSocket(0, count, InetAddress.getLoopbackAddress())) {
            for (int i = 0; i < count; i++) {
                Socket reader = new Socket(listener.getInetAddress(), listener.getLocalPort());
                writers.add(listener.accept());
                new Thread(() -> readAll(reader), "worker-" + i).start();
            }
        }
    }

    public static void main(String[] arguments) throws Exception {
        Cue.turns(new SocketReaders(Integer.parseInt(arguments[0]))::turn);
    }

    private Turn turn(long nanos) throws IOException, InterruptedException {
        ByteBuffer time = ByteBuffer.allocate(Long.BYTES);
        for (long end = System.nanoTime() + nanos; System.nanoTime() - end < 0; ) {
            for (Socket writer : writers) {
                writer.getOutputStream()
                        .write(time.putLong(0, System.nanoTime()).array());
            }
            Thread.sleep(READ_MILLIS);
        }
        return latencies.endTurn();
    }

    private void readAll(Socket socket) {
        try (socket) {
            DataInputStream in = new DataInputStream(socket.getInputStream());
            while (true) {
                latencies.completed(in.readLong());
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
