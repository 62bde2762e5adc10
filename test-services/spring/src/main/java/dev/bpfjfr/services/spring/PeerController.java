package dev.bpfjfr.services.spring;

import java.io.IOException;
import java.net.HttpURLConnection;
import java.net.SocketTimeoutException;
import java.net.URI;
import java.net.http.HttpClient;
import org.springframework.beans.factory.annotation.Value;
import org.springframework.http.client.JdkClientHttpRequestFactory;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.RestController;
import org.springframework.web.client.RestClient;

/** Waits for another HTTP service. */
@RestController
final class PeerController {
    private static final int SLOW_MILLIS = 250;

    private final String peer;
    private final RestClient client = RestClient.builder()
            .requestFactory(new JdkClientHttpRequestFactory(
                    HttpClient.newBuilder().version(HttpClient.Version.HTTP_1_1).build()))
            .build();

    PeerController(@Value("${peer}") int port) {
        peer = "http://127.0.0.1:" + port + "/";
    }

    @GetMapping("/timeout")
    String timeOut() throws IOException {
        HttpURLConnection connection =
                (HttpURLConnection) URI.create(peer + 60_000).toURL().openConnection();
        connection.setReadTimeout(SLOW_MILLIS);
        connection.connect();
        long start = System.nanoTime();
        try {
            throw new IllegalStateException("The peer answered in time, with " + connection.getResponseCode());
        } catch (SocketTimeoutException expected) {
            return Truth.of("peer", System.nanoTime() - start);
        } finally {
            connection.disconnect();
        }
    }

    @GetMapping("/rest-client")
    String restClient() {
        String nanos = client.get().uri(peer + SLOW_MILLIS).retrieve().body(String.class);
        return Truth.of("peer", Long.parseLong(String.valueOf(nanos)));
    }
}
