package dev.bpfjfr.it;

import static dev.bpfjfr.it.servers.Requests.cause;
import static dev.bpfjfr.it.servers.Requests.median;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.Answer;
import dev.bpfjfr.it.servers.Client;
import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** Requests are found in each server that the agent knows, with no framework. */
@ParameterizedClass
@EnumSource(PlainServer.class)
class ServersIT {
    private static final String SECRET = "hunter2";
    private static final int QUICK_REQUESTS = 500;
    private static final int MOST_NAMES = 200;
    private static final int PATHS = MOST_NAMES + 50;
    private static final Map<String, String> NAMES = Map.of(
            "/numbers/17/lines/4",
            "GET /numbers/{id}/lines/{id}",
            "/uuids/123e4567-e89b-12d3-a456-426614174000",
            "GET /uuids/{id}",
            "/hashes/4bf92f3577b34da6a3ce929d0e0e4736",
            "GET /hashes/{id}",
            "/words/v2/cafe",
            "GET /words/v2/cafe",
            "/parameters/17;jsessionid=" + SECRET,
            "GET /parameters/{id}");

    private static final Map<String, Answer> ANSWERS = new HashMap<>();
    private static List<Answer> plain;
    private static List<Answer> async;
    private static List<Answer> crowd;
    private static Requests requests;
    private static Recorded recorded;

    @Parameter
    PlainServer kind;

    @BeforeParameterizedClassInvocation
    static void record(PlainServer kind, @TempDir Path directory) throws Exception {
        // With wait=on, the server's classes get their hooks as they load, and no request is missed.
        Jvm jvm = new Jvm(kind.jdk(), directory).recording("wait=on,throttle=off");
        try (Service server = Service.start(jvm, kind.program())) {
            server.load(4, Collections.nCopies(QUICK_REQUESTS / 4, "/quick/17"));
            try (Client client = server.connect()) {
                for (String path : NAMES.keySet()) {
                    ANSWERS.put(path, client.get(path + "?millis=20"));
                }
                ANSWERS.put("fail", client.get("/fail/17?millis=20"));
                client.send("GET /malformed?millis=20", "", "traceparent: 00-" + SECRET + "-00f067aa0ba902b7-01");
                client.send(
                        "POST /private/17?millis=20&password=" + SECRET,
                        "card=" + SECRET,
                        "Authorization: Bearer " + SECRET,
                        "Cookie: session=" + SECRET,
                        "tracestate: vendor=" + SECRET);
            }
            plain = server.load(1, Collections.nCopies(3, "/orders/17?millis=200"));
            async = server.load(1, Collections.nCopies(3, "/async/17?millis=200"));
            // Three times as many clients as the server has threads.
            crowd = server.load(12, List.of("/crowd?millis=250"));
            sendMorePathsThanNames(server);
            server.awaitCounted("GET /orders/{id}", plain.size() + 1);
            server.stop();
        }
        recorded = jvm.recorded();
        requests = new Requests(recorded);
    }

    private static void sendMorePathsThanNames(Service server) throws Exception {
        try (Client client = server.connect()) {
            for (int i = 0; i < PATHS; i++) {
                // Letters that are no hex digits, so that no path passes for an id.
                client.get("/pages/" + (char) ('g' + i / 20) + (char) ('g' + i % 20));
            }
            ANSWERS.put("late", client.get("/late?millis=20"));
            ANSWERS.put("known", client.get("/orders/18?millis=20"));
        }
    }

    private static String name(String answer) {
        return requests.event(ANSWERS.get(answer)).getString("name");
    }

    private static double shareOfLatency(Answer answer) {
        return (double) requests.event(answer).getDuration().toNanos() / answer.latency();
    }

    @Test
    void theFeatureIsActive() {
        assertThat(recorded.feature("requests").getBoolean("active")).isTrue();
    }

    @Test
    void aNameIsTheMethodAndThePathWithItsIdsFolded() {
        NAMES.forEach((path, name) -> assertThat(name(path)).isEqualTo(name));
    }

    @Test
    void aRequestHasItsStatusAndItsThread() {
        assertThat(List.of(plain.get(0), async.get(0), ANSWERS.get("fail")))
                .allSatisfy(answer -> {
                    RecordedEvent request = requests.event(answer);
                    assertThat(request.getInt("status")).isEqualTo(answer.status());
                    assertThat(Recorded.threadName(request)).isEqualTo(answer.text("thread"));
                })
                .extracting(Answer::status)
                .containsExactly(200, 200, 503);
    }

    /** The client's clock also counts its own wait for a CPU, and the server's its tidying up: a tenth is 20 ms. */
    @Test
    void aRequestLastsAsLongAsItsClientWaits() {
        assertThat(median(plain, ServersIT::shareOfLatency)).isBetween(0.9, 1.1);
        assertThat(median(crowd, ServersIT::shareOfLatency)).isBetween(0.9, 1.1);
        requests.assertFound(plain, answer -> answer.nanos("slept"), cause("sleep"));
    }

    @Test
    void anAsynchronousRequestLastsUntilItsAnswer() {
        assertThat(median(async, ServersIT::shareOfLatency)).isBetween(0.9, 1.1);
        requests.assertFound(async, answer -> answer.nanos("slept"), cause("thread"), cause("sleep"));
    }

    @Test
    void theServersQueueCounts() {
        List<Answer> queued =
                crowd.stream().filter(answer -> answer.queued() > 200_000_000).toList();

        assertThat(median(queued, answer -> queueTime(answer) / answer.queued()))
                .isBetween(0.9, 1.1);
        requests.assertFound(queued, Answer::queued, cause("accept-queue"));
        assertThat(median(plain, answer -> queueTime(answer) / answer.latency()))
                .as("with one client")
                .isLessThan(0.1);
    }

    private static double queueTime(Answer answer) {
        return requests.event(answer).getDuration("queueTime").toNanos();
    }

    @Test
    void onlyAValidTraceparentGivesATraceId() {
        assertThat(recorded.where(Requests.TYPE, "name", "GET /orders/{id}"))
                .extracting(request -> request.getString("traceId"))
                .containsAll(plain.stream().map(Answer::traceId).toList());
        assertThat(recorded.only(Requests.TYPE, "name", "GET /malformed").getString("traceId"))
                .isNull();
        assertThat(recorded.only(Requests.TYPE, "name", "POST /private/{id}").getString("traceId"))
                .isNull();
    }

    @Test
    void noQueryHeaderOrBodyIsRecorded() {
        assertThat(recorded.all())
                .filteredOn(event -> event.getEventType().getName().startsWith("kernel."))
                .extracting(RecordedEvent::toString)
                .anyMatch(event -> event.contains("POST /private/{id}"))
                .noneMatch(event -> event.contains(SECRET) || event.contains("millis="));
    }

    @Test
    void everyRequestIsCountedButOnlySlowOnesAreEvents() {
        assertThat(Requests.counts(recorded))
                .containsEntry("GET /quick/{id}", (long) QUICK_REQUESTS)
                .containsEntry("GET /async/{id}", (long) async.size())
                .containsEntry("GET /crowd", (long) crowd.size())
                .containsEntry("GET /fail/{id}", 1L);
        // The threshold is 10 ms. JFR's ticks are converted to time twice, which can cost a little.
        assertThat(recorded.events(Requests.TYPE))
                .isNotEmpty()
                .allMatch(request -> request.getDuration().toNanos() > 9_900_000);
    }

    @Test
    void theNumberOfNamesIsBounded() {
        Map<String, Long> counts = Requests.counts(recorded);
        long named = counts.keySet().stream()
                .filter(name -> name.startsWith("GET /pages/"))
                .count();

        // "other" may or may not take one of the places.
        assertThat(counts).hasSizeBetween(MOST_NAMES, MOST_NAMES + 1);
        assertThat(counts).as("the other pages, and /late").containsEntry("other", PATHS - named + 1);
        assertThat(name("late")).isEqualTo("other");
        assertThat(name("known")).isEqualTo("GET /orders/{id}");
    }
}
