package dev.bpfjfr.services.spring;

import java.sql.Connection;
import java.sql.PreparedStatement;
import java.sql.ResultSet;
import java.sql.SQLException;
import javax.sql.DataSource;
import org.springframework.stereotype.Component;

@Component
final class OrderDao {
    private final DataSource pool;

    OrderDao(DataSource pool) {
        this.pool = pool;
    }

    /** Tells how long it waited for a connection, and how long the queries took inside the database. */
    String query(int times, int millis) throws SQLException {
        long start = System.nanoTime();
        try (Connection connection = pool.getConnection()) {
            long borrowing = System.nanoTime() - start;
            long querying = 0;
            try (PreparedStatement statement = connection.prepareStatement("SELECT PAUSE(?)")) {
                statement.setInt(1, millis);
                for (int i = 0; i < times; i++) {
                    try (ResultSet row = statement.executeQuery()) {
                        row.next();
                        querying += row.getLong(1);
                    }
                }
            }
            return Truth.of("pool", borrowing) + Truth.of("query", querying);
        }
    }
}
