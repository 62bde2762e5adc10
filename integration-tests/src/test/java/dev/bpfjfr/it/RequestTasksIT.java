package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.HandedOver;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.BeforeParameterizedClassInvocation;
import org.junit.jupiter.params.Parameter;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.provider.EnumSource;

/** A request's tasks bring back their time in the queue and their waits, and nothing else does. */
@ParameterizedClass
@EnumSource(Jdk.class)
class RequestTasksIT {
    private static final long QUERY_NANOS = HandedOver.QUERY_MILLIS * 1_000_000L;

    private static List<Explained> requests;
    private static String peer;
    private static Verdicts verdicts;

    @Parameter
    Jdk jdk;

    @BeforeParameterizedClassInvocation
    static void record(Jdk jdk, @TempDir Path directory) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).main(HandedOver.class).recording("wait=on,programs=off");
        peer = jvm.run(
                        "parallel",
                        "default-pool",
                        "chain",
                        "fork-join",
                        "not-awaited",
                        "many-tasks",
                        "latch",
                        jdk == Jdk.V25 ? "virtual" : "last",
                        "never-started")
                .quietOutput()
                .strip()
                .substring("peer ".length());
        Path file = jvm.recorded().file();
        requests = Explained.events(file, "kernel.Request", "--top", 20);
        verdicts = Verdicts.of(directory, file);
    }

    private static Explained request(String path) {
        return requests.stream()
                .filter(request -> request.field("name").equals("GET /" + path))
                .findFirst()
                .orElseThrow();
    }

    /** In queries. A busy machine lengthens waits, and shortens those that begin late, so each count may be off by half. */
    private static long queries(Explained request, String cause, String subject) {
        return Math.round((double) Explained.sum(request.below().filter(part -> part.is(cause, subject)))
                / QUERY_NANOS);
    }

    private static void assertSpent(String path, int queued, int own) {
        Explained request = request(path);
        assertThat(List.of(
                        queries(request, "executor-queue", null),
                        queries(request, "socket", peer),
                        queries(request, "socket", null)))
                .as("queued, for its own peer and for any, in %s", request)
                .containsExactly((long) queued, (long) own, (long) own);
    }

    @Test
    void aRequestKeepsAThreadThatHasEnded() {
        assertThat(requests).extracting(request -> request.text("thread")).containsOnly("handler");
    }

    @Test
    void parallelTasksCountOnce() {
        assertSpent("parallel", 0, 1);
    }

    @Test
    void theDefaultExecutorsAreFollowed() {
        assertSpent("default-pool", 0, 1);
        if (jdk == Jdk.V25) {
            assertSpent("virtual", 0, 1);
        }
    }

    @Test
    void aTaskThatATaskQueuedLeadsBackToIt() {
        assertSpent("chain", 1, 2);
    }

    @Test
    void otherWorkOfAForkJoinPoolIsTimeInItsQueue() {
        assertSpent("fork-join", 1, 1);
    }

    @Test
    void aTimeoutCanPassInTheQueue() {
        assertSpent("never-started", 1, 0);
    }

    @Test
    void aTaskThatNobodyWaitsForExplainsNothing() {
        assertSpent("not-awaited", 0, 0);
        assertSpent("latch", 0, 0);
    }

    @Test
    void aSlowTaskAfterManyQuickOnesIsFollowed() {
        assertSpent("many-tasks", 1, 1);
    }

    @Test
    void theReportBlamesTheExecutor() {
        assertThat(verdicts.text("QueuedRequests"))
                .matches("(WARNING|INFO) .* queue.* Give that executor more threads.*");
    }
}
