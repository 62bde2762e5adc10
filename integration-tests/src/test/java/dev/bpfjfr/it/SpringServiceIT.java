package dev.bpfjfr.it;

import static dev.bpfjfr.it.servers.Requests.cause;
import static dev.bpfjfr.it.servers.ShopRun.LONG_NANOS;
import static dev.bpfjfr.it.servers.ShopRun.TEMPLATE;
import static dev.bpfjfr.it.servers.ShopRun.in;
import static dev.bpfjfr.it.servers.ShopRun.namingAThread;
import static dev.bpfjfr.it.servers.ShopRun.planted;
import static dev.bpfjfr.it.servers.ShopRun.socket;
import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.servers.Answer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.ShopRun;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;

/** {@code explain} must find 90% of each delay that is planted in a Spring Boot service, under the right cause. */
@ParameterizedClass
@EnumSource(Jdk.class)
class SpringServiceIT {
    private static Map<String, List<Answer>> byPath;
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
        ShopRun run = ShopRun.of(new Jvm(jdk, directory), jdk, directory);
        assertThat(run.agentLines()).isEmpty();
        byPath = run.answers();
        requests = run.requests();
        database = run.database();
        peer = run.peer();
        reported = Commands.objects(
                new Commands(directory).json("report", requests.recorded().file()), "requests");
    }

    @Test
    void aSlowQueryIsAWaitForTheDatabaseInTheCallingCode() {
        requests.assertFound(
                byPath.get("/slow-query"), planted("query"), socket(database).and(in("OrderDao.query")));
    }

    @Test
    void quickQueriesAddUp() {
        List<Answer> answers = byPath.get("/quick-queries");

        requests.assertFound(answers, planted("query"), socket(database).and(in("OrderDao.query")));
        // An answer that comes while the thread is queued for a CPU needs no wait. The driver adds a few round trips.
        assertThat(Requests.median(
                        answers,
                        answer -> requests.explained(answer).longest("socket").count()))
                .isBetween(180.0, 220.0);
    }

    @Test
    void anEmptyPoolLeadsToTheQueryOfTheThreadThatGaveAConnectionBack() {
        List<Answer> answers = byPath.get("/empty-pool");
        Predicate<Explained> borrowing = cause("thread").or(cause("lock")).and(in("HikariPool.getConnection"));

        requests.assertFound(answers, planted("pool"), borrowing.and(namingAThread()));
        requests.assertFound(answers, planted("pool"), borrowing, socket(database));
    }

    @ParameterizedTest
    @CsvSource({"synchronized, LockController.withMonitor", "reentrant-lock, LockController.withLock"})
    void aLockLeadsToItsHoldersSync(String kind, String method) {
        List<Answer> answers = byPath.get("/" + kind);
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
        List<Answer> answers = byPath.get(path);

        requests.assertFound(answers, planted("queue"), cause("thread"), cause("executor-queue"));
        requests.assertFound(answers, planted("query"), cause("thread"), socket(database));
    }

    @Test
    void computingIsOnTheCpuInItsMethod() {
        List<Answer> answers = byPath.get("/compute");
        Predicate<Explained> method =
                part -> String.valueOf(part.text("subject")).contains("CpuController.price");

        requests.assertFound(answers, planted("cpu"), cause("cpu"));
        // The method's time is an estimate from fifteen samples, and JFR drops those whose stack it cannot walk.
        assertThat(requests.share(answers, planted("cpu"), cause("cpu"), method))
                .isGreaterThan(0.6);
    }

    @Test
    void busyNeighboursAreTimeInTheRunQueue() {
        requests.assertFound(byPath.get("/neighbours"), planted("runQueue"), cause("run-queue"));
    }

    @Test
    void aCrowdWaitsInTheServersQueueUnlessThreadsAreVirtual() {
        List<Answer> answers = byPath.get("/crowd");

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
                byPath.get("/timeout"),
                planted("peer"),
                socket(peer).and(part -> "true".equals(part.text("timedOut"))));
    }

    @Test
    void theJdksHttpClientWaitsForThePeer() {
        requests.assertFound(byPath.get("/rest-client"), planted("peer"), socket(peer));
    }

    @Test
    void aNameIsTheRouteTemplate() {
        assertThat(requests.event(byPath.get("/customers").get(0)).getString("name"))
                .isEqualTo(TEMPLATE);
        assertThat(requests.event(byPath.get("/future").get(0)).getString("name"))
                .isEqualTo("GET /future");
    }

    @ParameterizedTest
    @ValueSource(ints = {50, 99})
    void percentilesAgreeWithTheClients(int percent) {
        long[] latencies = byPath.get("/crowd").stream()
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
