package dev.bpfjfr.it;

import static dev.bpfjfr.it.servers.Requests.cause;
import static dev.bpfjfr.it.servers.ShopRun.LONG_NANOS;
import static dev.bpfjfr.it.servers.ShopRun.in;
import static dev.bpfjfr.it.servers.ShopRun.namingAThread;
import static dev.bpfjfr.it.servers.ShopRun.planted;
import static dev.bpfjfr.it.servers.ShopRun.socket;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.Answer;
import dev.bpfjfr.it.servers.ShopRun;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import java.nio.file.Path;
import java.util.List;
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

/** The run of {@link SpringServiceIT} without any privilege. {@code explain} must find 80% of each planted delay. */
@ParameterizedClass
@EnumSource(Jdk.class)
class SampledSpringIT {
    private static ShopRun run;
    private static Path directory;

    @Parameter
    Jdk jdk;

    @BeforeParameterizedClassInvocation
    static void record(Jdk jdk, @TempDir(factory = OnDisk.class) Path onDisk) throws Exception {
        directory = onDisk;
        run = ShopRun.of(new Jvm(jdk, directory).unprivileged(), jdk, directory);
    }

    @SafeVarargs
    private static void assertFound(String path, String delay, Predicate<Explained>... parts) {
        run.requests().assertFound(0.8, run.answers().get(path), planted(delay), parts);
    }

    @Test
    void theAgentPrintsOneLine() {
        assertThat(run.agentLines()).singleElement().asString().startsWith("bpfjfr: Sampling from /proc, without BPF");
    }

    @ParameterizedTest
    @ValueSource(strings = {"/slow-query", "/quick-queries"})
    void queriesAreWaitsForTheDatabaseInTheCallingCode(String path) {
        assertFound(path, "query", socket(run.database()).and(in("OrderDao.query")));
    }

    @Test
    void anEmptyPoolLeadsToTheQueryOfTheThreadThatGaveAConnectionBack() {
        Predicate<Explained> borrowing = cause("thread").or(cause("lock")).and(in("HikariPool.getConnection"));

        assertFound("/empty-pool", "pool", borrowing.and(namingAThread()));
        assertFound("/empty-pool", "pool", borrowing, socket(run.database()));
    }

    @ParameterizedTest
    @CsvSource({"synchronized, LockController.withMonitor", "reentrant-lock, LockController.withLock"})
    void aLockLeadsToItsHoldersSync(String kind, String method) {
        String journal = directory.resolve(kind + ".journal").toString();

        assertFound("/" + kind, "lock", cause("lock").and(in(method)).and(namingAThread()));
        assertFound("/" + kind, "holdersSync", cause("lock"), part -> part.is("file", journal));
    }

    @ParameterizedTest
    @ValueSource(strings = {"/join", "/future"})
    void aTaskBringsBackItsTimeInTheQueueAndItsQuery(String path) {
        assertFound(path, "queue", cause("thread"), cause("executor-queue"));
        assertFound(path, "query", cause("thread"), socket(run.database()));
    }

    @Test
    void computingIsOnTheCpu() {
        assertFound("/compute", "cpu", cause("cpu"));
    }

    @Test
    void busyNeighboursAreTimeInTheRunQueue() {
        assertFound("/neighbours", "runQueue", cause("run-queue"));
    }

    @Test
    void aCrowdSleepsAndWaitsInTheServersQueueUnlessThreadsAreVirtual() {
        List<Answer> answers = run.answers().get("/crowd");

        assertFound("/crowd", "slept", cause("sleep"));
        if (jdk == Jdk.V17) {
            List<Answer> queued = answers.stream()
                    .filter(answer -> answer.queued() >= LONG_NANOS)
                    .toList();
            run.requests().assertFound(0.8, queued, Answer::queued, cause("accept-queue"));
        } else {
            assertThat(run.requests().share(answers, Answer::queued, cause("accept-queue")))
                    .isLessThan(1.1);
        }
    }

    @ParameterizedTest
    @ValueSource(strings = {"/timeout", "/rest-client"})
    void aCallIsAWaitForThePeer(String path) {
        assertFound(path, "peer", socket(run.peer()));
    }
}
