package dev.bpfjfr.services.spring;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.concurrent.Executors;
import org.h2.tools.Server;

/** The process that the service waits for: a database and an HTTP peer, each as slow as it is asked to be. */
public final class Backends {
    private Backends() {}

    public static void main(String[] arguments) throws IOException, SQLException {
        System.setProperty("h2.bindAddress", "127.0.0.1");
        // The peer writes the headers and the body apart, so Nagle's algorithm would delay each answer by 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        try (Connection connection = DriverManager.getConnection("jdbc:h2:mem:shop;DB_CLOSE_DELAY=-1", "shop", "");
                Statement statement = connection.createStatement()) {
            statement.execute("CREATE ALIAS PAUSE FOR '" + Backends.class.getName() + ".pause'");
            statement.execute("CREATE TABLE lines (order_id BIGINT, article VARCHAR, quantity INT)"
                    + " AS SELECT X / 5, 'article ' || X, MOD(X, 7) FROM SYSTEM_RANGE(0, 499)");
            statement.execute("CREATE INDEX ON lines (order_id)");
        }
        Server database = Server.createTcpServer("-tcpPort", "0").start();
        HttpServer peer = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        peer.setExecutor(Executors.newCachedThreadPool());
        peer.createContext("/", Backends::answer);
        peer.start();
        Ready.announce(
                "database=" + database.getPort() + "\npeer=" + peer.getAddress().getPort());
    }

    /** Returns the nanoseconds that it took. */
    public static long pause(long millis) {
        long start = System.nanoTime();
        try {
            Thread.sleep(millis);
        } catch (InterruptedException e) {
            throw new IllegalStateException(e);
        }
        return System.nanoTime() - start;
    }

    /** The path is the pause in milliseconds. */
    private static void answer(HttpExchange exchange) throws IOException {
        long nanos = pause(Long.parseLong(exchange.getRequestURI().getPath().substring(1)));
        byte[] body = Long.toString(nanos).getBytes(UTF_8);
        try (exchange) {
            exchange.sendResponseHeaders(200, body.length);
            exchange.getResponseBody().write(body);
        }
    }
}
