package dev.bpfjfr.bench.workloads;

import java.sql.Connection;
import java.sql.DriverManager;
import java.sql.PreparedStatement;
import java.sql.SQLException;
import java.sql.Statement;
import java.util.Collections;
import java.util.concurrent.Callable;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.ThreadLocalRandom;

/** The clients of an H2 server on loopback: {@code PORT WARM_UP MEASURED}, in requests. */
public final class Queries {
    private static final int CLIENTS = 4;
    private static final int ROWS = 10_000;

    private Queries() {}

    public static void main(String[] arguments) throws Exception {
        String url = "jdbc:h2:tcp://127.0.0.1:" + arguments[0] + "/mem:bench;DB_CLOSE_DELAY=-1";
        try (Connection database = DriverManager.getConnection(url);
                Statement setUp = database.createStatement()) {
            setUp.execute(
                    "create table account(id int primary key, balance bigint, owner varchar) as select x, x, 'owner ' || x from system_range(0, "
                            + ROWS + ")");
        }
        run(url, Integer.parseInt(arguments[1]));
        Cue.measured(() -> run(url, Integer.parseInt(arguments[2])));
    }

    private static int run(String url, int requests) throws Exception {
        ExecutorService clients = Executors.newFixedThreadPool(CLIENTS);
        int total = 0;
        for (Future<Integer> client : clients.invokeAll(
                Collections.<Callable<Integer>>nCopies(CLIENTS, () -> ask(url, requests / CLIENTS)))) {
            total += client.get();
        }
        clients.shutdown();
        return total;
    }

    /** Nine reads of a hundred rows to each write. */
    private static int ask(String url, int requests) throws SQLException {
        try (Connection database = DriverManager.getConnection(url);
                PreparedStatement read = database.prepareStatement(
                        "select sum(balance), max(owner) from account where id between ?1 and ?1 + 99");
                PreparedStatement write =
                        database.prepareStatement("update account set balance = balance + 1 where id = ?")) {
            for (int i = 0; i < requests; i++) {
                PreparedStatement request = i % 10 == 0 ? write : read;
                request.setInt(1, ThreadLocalRandom.current().nextInt(ROWS));
                request.execute();
            }
            return requests;
        }
    }
}
