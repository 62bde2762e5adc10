package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Jvm;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The streams of one connection queue for the server's threads, after they have been read. */
class Http2IT {
    private static final int STREAMS = 16;

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT_11", "JETTY_12"})
    void aStreamsTimeInTheQueueCounts(PlainServer kind, @TempDir Path directory) throws Exception {
        Jvm jvm = new Jvm(kind.jdk(), directory).flags("-Dh2c=true").recording("wait=on,programs=off");
        try (Service server = Service.start(jvm, kind.program())) {
            HttpClient client = HttpClient.newHttpClient();
            assertThat(get(client, server, "/upgrade").get().version()).isEqualTo(HttpClient.Version.HTTP_2);
            long start = System.nanoTime();
            Stream.generate(() -> get(client, server, "/streams?millis=400"))
                    .limit(STREAMS)
                    .toList()
                    .forEach(CompletableFuture::join);
            long latency = System.nanoTime() - start;

            List<RecordedEvent> streams =
                    server.awaitCounted("GET /streams", STREAMS).where("kernel.Request", "name", "GET /streams");
            server.stop();

            // With four threads, the last stream queues for three turns of the four. A stream that the server leaves in
            // the
            // socket while all its threads are busy arrives a turn late.
            assertThat(streams.stream()
                            .mapToLong(stream -> stream.getLong("queueTime"))
                            .max()
                            .orElseThrow())
                    .isBetween(700_000_000L, latency);
        }
    }

    private static CompletableFuture<HttpResponse<Void>> get(HttpClient client, Service server, String target) {
        URI uri = URI.create("http://127.0.0.1:" + server.port("port") + target);
        return client.sendAsync(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.discarding());
    }
}
