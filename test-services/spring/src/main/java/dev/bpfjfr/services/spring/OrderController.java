package dev.bpfjfr.services.spring;

import java.util.List;
import org.springframework.jdbc.core.simple.JdbcClient;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** An endpoint with no planted delay, for the benchmarks: one query by an index, answered as JSON. */
@RestController
final class OrderController {
    record Line(String article, int quantity) {}

    private final JdbcClient database;

    OrderController(JdbcClient database) {
        this.database = database;
    }

    @GetMapping("/orders/{id}")
    List<Line> lines(@PathVariable("id") long id) {
        return database.sql("SELECT article, quantity FROM lines WHERE order_id = ?")
                .param(id)
                .query((row, number) -> new Line(row.getString(1), row.getInt(2)))
                .list();
    }
}
