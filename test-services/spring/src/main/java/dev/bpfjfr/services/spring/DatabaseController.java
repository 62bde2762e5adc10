package dev.bpfjfr.services.spring;

import java.sql.SQLException;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;

/** Waits for the database, directly or through a task. */
@RestController
final class DatabaseController {
    private static final int SLOW_MILLIS = 250;

    private final OrderDao orders;
    private final Executor tasks = Executors.newFixedThreadPool(2);

    DatabaseController(OrderDao orders) {
        this.orders = orders;
    }

    /** The pool has two connections, so a third client at once finds it empty. */
    @GetMapping({"/slow-query", "/empty-pool"})
    String slowQuery() throws SQLException {
        return orders.query(1, SLOW_MILLIS);
    }

    @GetMapping("/quick-queries")
    String quickQueries() throws SQLException {
        return orders.query(200, 2);
    }

    @GetMapping("/join")
    String join() {
        return future().join();
    }

    @GetMapping("/future")
    CompletableFuture<String> future() {
        long submitted = System.nanoTime();
        return CompletableFuture.supplyAsync(() -> task(submitted), tasks);
    }

    private String task(long submitted) {
        long queued = System.nanoTime() - submitted;
        try {
            return Truth.of("queue", queued) + orders.query(1, SLOW_MILLIS);
        } catch (SQLException e) {
            throw new CompletionException(e);
        }
    }
}
