package dev.bpfjfr.services.plain;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.net.URI;
import java.util.concurrent.Executors;

/** The JDK's own server. */
public final class JdkServer {
    private JdkServer() {}

    public static void main(String[] arguments) throws IOException {
        // It writes the headers and the body apart, so Nagle's algorithm would delay each answer by 40 ms.
        System.setProperty("sun.net.httpserver.nodelay", "true");
        HttpServer server = HttpServer.create(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0), 0);
        server.setExecutor(Executors.newFixedThreadPool(Endpoints.THREADS));
        server.createContext("/", JdkServer::handle);
        server.start();
        Ready.announce("port=" + server.getAddress().getPort());
    }

    private static void handle(HttpExchange exchange) {
        URI uri = exchange.getRequestURI();
        Endpoints.serve(uri.getPath(), uri.getQuery(), (status, body) -> {
            try (exchange) {
                exchange.sendResponseHeaders(status, body.length);
                exchange.getResponseBody().write(body);
            }
        });
    }
}
