package dev.bpfjfr.samples;

import com.sun.net.httpserver.HttpExchange;
import com.sun.net.httpserver.HttpHandler;
import java.io.IOException;
import java.net.HttpURLConnection;
import java.util.concurrent.ExecutionException;

/** The endpoints. They write no JFR event: the agent finds the requests by itself. */
record Shop(
        Ledger ledger, OrderDao orders, SearchIndex index, Warehouse warehouse, Pricing pricing, PlantedDelays planted)
        implements HttpHandler {
    @Override
    public void handle(HttpExchange exchange) throws IOException {
        String request =
                exchange.getRequestMethod() + " " + exchange.getRequestURI().getPath();
        try (exchange) {
            exchange.sendResponseHeaders(serve(request), -1);
        }
    }

    private int serve(String request) {
        try {
            switch (request.replaceFirst("/\\d+$", "/ID")) {
                case "GET /health" -> {}
                case "POST /orders" -> planted.add("fsync", ledger.append());
                case "GET /orders/ID" -> showOrder();
                case "GET /price" -> planted.add("run queue", pricing.quote());
                case "GET /search" -> planted.add("page faults", index.scan());
                case "GET /stock" -> planted.add("slow peer", warehouse.ask());
                default -> {
                    return HttpURLConnection.HTTP_NOT_FOUND;
                }
            }
            return HttpURLConnection.HTTP_NO_CONTENT;
        } catch (IOException | InterruptedException | ExecutionException e) {
            System.err.println("demo: " + request + " failed: " + e);
            return HttpURLConnection.HTTP_INTERNAL_ERROR;
        }
    }

    private void showOrder() throws IOException, InterruptedException {
        planted.add("lock", ledger.read());
        planted.add("round trips", orders.lines());
        Receipt.sign();
    }
}
