package dev.bpfjfr.samples;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpServer;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;

/** Serves each path on a thread of its own, and records a {@link Request} for each call. */
final class Endpoints implements AutoCloseable {
    interface Work {
        /** Returns the nanoseconds that the planted fault cost. */
        long run() throws IOException;
    }

    private final HttpServer server;
    private final List<ExecutorService> threads = new ArrayList<>();

    Endpoints(HttpServer server) {
        this.server = server;
    }

    ExecutorService add(String path, String threadName, Work work) {
        ExecutorService thread = Executors.newSingleThreadExecutor(task -> new Thread(task, threadName));
        threads.add(thread);
        server.createContext(path, exchange -> thread.execute(() -> serve(exchange, work)));
        return thread;
    }

    private static void serve(HttpExchange exchange, Work work) {
        try (exchange) {
            Request request = new Request(exchange.getHttpContext().getPath());
            request.begin();
            request.planted = work.run();
            request.commit();
            exchange.sendResponseHeaders(204, -1);
        } catch (IOException e) {
            System.err.println("demo: " + exchange.getRequestURI() + " failed: " + e);
        }
    }

    @Override
    public void close() {
        threads.forEach(ExecutorService::shutdown);
    }
}
