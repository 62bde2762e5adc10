package dev.bpfjfr.bench.workloads;

import java.io.IOException;
import java.nio.channels.SelectionKey;
import java.nio.channels.Selector;

/** Full load: each connection sends its next request as soon as it has an answer. Usage: {@code HttpLoad PORT}. */
public final class HttpLoad {
    private static final int CONNECTIONS = 32;

    private final Selector selector = Selector.open();
    private final Latencies latencies = new Latencies();

    private HttpLoad(int port) throws IOException {
        for (int i = 0; i < CONNECTIONS; i++) {
            HttpConnection connection = new HttpConnection(port, 1 + i);
            connection.channel.register(selector, SelectionKey.OP_READ, connection);
        }
    }

    public static void main(String[] arguments) throws Exception {
        Cue.turns(new HttpLoad(Integer.parseInt(arguments[0]))::turn);
    }

    private Turn turn(long nanos) throws IOException {
        long end = System.nanoTime() + nanos;
        for (SelectionKey key : selector.keys()) {
            ((HttpConnection) key.attachment()).send();
        }
        for (int busy = CONNECTIONS; busy > 0; selector.selectedKeys().clear()) {
            selector.select();
            for (SelectionKey key : selector.selectedKeys()) {
                HttpConnection connection = (HttpConnection) key.attachment();
                if (!connection.receive()) {
                    continue;
                }
                latencies.completed(connection.sentAt());
                if (System.nanoTime() - end < 0) {
                    connection.send();
                } else {
                    busy--;
                }
            }
        }
        return latencies.endTurn();
    }
}
