package dev.bpfjfr.it;

import static dev.bpfjfr.it.servers.Requests.cause;
import static java.util.Collections.nCopies;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.servers.Answer;
import dev.bpfjfr.it.servers.Neighbours;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * A Spring Boot service under the agent with no options: on Tomcat's threads with JDK 17, and on virtual threads with the
 * newer JDK. Each answer says where its time went, and {@code explain} must find 90% of that under the right cause.
 */
@ParameterizedClass
@EnumSource(Jdk.class)
class SpringServiceIT {
    private static final String TEMPLATE = "GET /customers/{customer}/orders/{order}";
    private static final int SAMPLES = 5;
    /** A wait this long stands out from the noise of a busy machine. */
    private static final long LONG_NANOS = 150_000_000;

    private static final Map<String, List<Answer>> ANSWERS = new HashMap<>();
    private static Requests requests;
    private static List<JsonObject> reported;
    private static Path directory;
    private static String database;
    private static String peer;

    @Parameter
    Jdk jdk;

    @BeforeParameterizedClassInvocation
    static void record(Jdk jdk, @TempDir(factory = OnDisk.class) Path onDisk) throws Exception {
        directory = onDisk;
        try (Service backends = startBackends();
                Service shop = startShop(jdk, backends)) {
            database = "127.0.0.1:" + backends.port("database");
            peer = "127.0.0.1:" + backends.port("peer");
            shop.awaitHooks();
            plantDelays(shop);
            requests = new Requests(shop.awaitCounted(TEMPLATE, 1));
            shop.stop();
        }
        reported = Commands.objects(
                new Commands(directory).json("report", requests.recorded().file()), "requests");
    }

    private static Service startBackends() throws Exception {
        return Service.start(
                new Jvm(Jdk.V17, directory).flags("-XX:TieredStopAtLevel=1"),
                List.of(
                        "-Dloader.main=dev.bpfjfr.services.spring.Backends",
                        "-cp",
                        Built.SPRING_SERVICE.toString(),
                        "org.springframework.boot.loader.launch.PropertiesLauncher"));
    }

    private static Service startShop(Jdk jdk, Service backends) throws Exception {
        // The optimising compiler would compete with the requests for the whole of so short a life.
        return Service.start(
                new Jvm(jdk, directory).flags("-XX:TieredStopAtLevel=1").agent(""),
                List.of(
                        "-jar",
                        Built.SPRING_SERVICE.toString(),
                        "--database=" + backends.port("database"),
                        "--peer=" + backends.port("peer"),
                        "--spring.threads.virtual.enabled=" + (jdk == Jdk.V25)));
    }

    private static void plantDelays(Service shop) throws Exception {
        for (String path : List.of("/slow-query", "/quick-queries", "/compute", "/timeout", "/rest-client")) {
            ANSWERS.put(path, shop.load(1, nCopies(SAMPLES, path)));
        }
        contend(shop, "/empty-pool", 4, "pool");
        contend(shop, "/synchronized", 3, "lock");
        contend(shop, "/reentrant-lock", 3, "lock");
        contend(shop, "/join", 4, "queue");
        contend(shop, "/future", 4, "queue");
        try (Child neighbours = Neighbours.start(directory)) {
            neighbours.awaitLine("busy");
            contend(shop, "/neighbours", 1, "runQueue");
        }
        // Three times as many clients as Tomcat has threads. The last round sets the 99th percentile apart.
        ANSWERS.put("/crowd", shop.load(48, List.of("/crowd?millis=400", "/crowd?millis=400", "/crowd?millis=700")));
        ANSWERS.put("/customers", shop.load(1, List.of("/customers/alice/orders/17?millis=20")));
    }

    /** Keeps the requests that had to wait, and repeats the load until there are enough of them. */
    private static void contend(Service shop, String path, int clients, String wait) throws Exception {
        List<Answer> waited = new ArrayList<>();
        Child.await(() -> {
            shop.load(clients, List.of(path)).stream()
                    .filter(answer -> answer.nanos(wait) >= LONG_NANOS)
                    .forEach(waited::add);
            return waited.size() >= SAMPLES;
        });
        ANSWERS.put(path, waited);
    }

    private static ToLongFunction<Answer> planted(String name) {
        return answer -> answer.nanos(name);
    }

    private static Predicate<Explained> socket(String address) {
        return part -> part.is("socket", address);
    }

    private static Predicate<Explained> in(String method) {
        return part -> part.stack().contains(method + ":");
    }

    private static Predicate<Explained> namingAThread() {
        return part -> part.text("thread") != null;
    }

    @Test
    void aSlowQueryIsAWaitForTheDatabaseInTheCallingCode() {
        requests.assertFound(
                ANSWERS.get("/slow-query"), planted("query"), socket(database).and(in("OrderDao.query")));
    }

    @Test
    void quickQueriesAddUp() {
        List<Answer> answers = ANSWERS.get("/quick-queries");

        requests.assertFound(answers, planted("query"), socket(database).and(in("OrderDao.query")));
        // An answer that comes while the thread is queued for a CPU needs no wait. The driver adds a few round trips.
        assertThat(Requests.median(
                        answers,
                        answer -> requests.explained(answer).longest("socket").count()))
                .isBetween(180.0, 220.0);
    }

    @Test
    void anEmptyPoolLeadsToTheQueryOfTheThreadThatGaveAConnectionBack() {
        List<Answer> answers = ANSWERS.get("/empty-pool");
        Predicate<Explained> borrowing = cause("thread").or(cause("lock")).and(in("HikariPool.getConnection"));

        requests.assertFound(answers, planted("pool"), borrowing.and(namingAThread()));
        requests.assertFound(answers, planted("pool"), borrowing, socket(database));
    }

    @ParameterizedTest
    @CsvSource({"synchronized, LockController.withMonitor", "reentrant-lock, LockController.withLock"})
    void aLockLeadsToItsHoldersSync(String kind, String method) {
        List<Answer> answers = ANSWERS.get("/" + kind);
        String journal = directory.resolve(kind + ".journal").toString();

        requests.assertFound(
                answers, planted("lock"), cause("lock").and(in(method)).and(namingAThread()));
        assertThat(Requests.median(answers, answer -> answer.nanos("holdersSync")))
                .as("the holders' sleep in fsync")
                .isPositive();
        requests.assertFound(answers, planted("holdersSync"), cause("lock"), part -> part.is("file", journal));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/join", "/future"})
    void aTaskBringsBackItsTimeInTheQueueAndItsQuery(String path) {
        List<Answer> answers = ANSWERS.get(path);

        requests.assertFound(answers, planted("queue"), cause("thread"), cause("executor-queue"));
        requests.assertFound(answers, planted("query"), cause("thread"), socket(database));
    }

    @Test
    void computingIsOnTheCpuInItsMethod() {
        List<Answer> answers = ANSWERS.get("/compute");
        Predicate<Explained> method =
                part -> String.valueOf(part.text("subject")).contains("CpuController.price");

        requests.assertFound(answers, planted("cpu"), cause("cpu"));
        // The method's time is an estimate from fifteen samples, and JFR drops those whose stack it cannot walk.
        assertThat(requests.share(answers, planted("cpu"), cause("cpu"), method))
                .isGreaterThan(0.6);
    }

    @Test
    void busyNeighboursAreTimeInTheRunQueue() {
        requests.assertFound(ANSWERS.get("/neighbours"), planted("runQueue"), cause("run-queue"));
    }

    @Test
    void aCrowdWaitsInTheServersQueueUnlessThreadsAreVirtual() {
        List<Answer> answers = ANSWERS.get("/crowd");

        requests.assertFound(answers, planted("slept"), cause("sleep"));
        if (jdk == Jdk.V17) {
            List<Answer> queued = answers.stream()
                    .filter(answer -> answer.queued() >= LONG_NANOS)
                    .toList();
            requests.assertFound(queued, Answer::queued, cause("accept-queue"));
        } else {
            assertThat(answers).allMatch(answer -> answer.text("thread").startsWith("VirtualThread"));
            // What the client saw bounds the queue, however long the carriers took to get to so many at once.
            assertThat(requests.share(answers, Answer::queued, cause("accept-queue")))
                    .isLessThan(1.1);
        }
    }

    @Test
    void aTimeoutIsAWaitForThePeerThatTimedOut() {
        requests.assertFound(
                ANSWERS.get("/timeout"),
                planted("peer"),
                socket(peer).and(part -> "true".equals(part.text("timedOut"))));
    }

    @Test
    void theJdksHttpClientWaitsForThePeer() {
        requests.assertFound(ANSWERS.get("/rest-client"), planted("peer"), socket(peer));
    }

    @Test
    void aNameIsTheRouteTemplate() {
        assertThat(requests.event(ANSWERS.get("/customers").get(0)).getString("name"))
                .isEqualTo(TEMPLATE);
        assertThat(requests.event(ANSWERS.get("/future").get(0)).getString("name"))
                .isEqualTo("GET /future");
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 99})
    void percentilesAgreeWithTheClients(int percent) {
        long[] latencies = ANSWERS.get("/crowd").stream()
                .mapToLong(Answer::latency)
                .sorted()
                .toArray();
        JsonObject crowd = reported.stream()
                .filter(each -> each.get("name").getAsString().equals("GET /crowd"))
                .findFirst()
                .orElseThrow();
        int index = (int) Math.ceil(latencies.length * percent / 100.0) - 1;

        assertThat(crowd.get("count").getAsInt()).isEqualTo(latencies.length);
        // Definitions of a percentile differ by one rank, and latencies in a queue come in steps.
        assertThat(crowd.get("p" + percent + "Nanos").getAsDouble())
                .isBetween(0.9 * latencies[index - 1], 1.1 * latencies[index + 1]);
    }
}
