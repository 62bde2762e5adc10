package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.FollowedWaits;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** A wait for another thread leads to what that thread waited for. JDK 25 runs in a PID namespace. */
class FollowedWaitsIT {
    private static final Map<Jdk, List<Explained>> REQUESTS = new EnumMap<>(Jdk.class);
    private static final Map<Jdk, Verdicts> VERDICTS = new EnumMap<>(Jdk.class);

    @BeforeAll
    static void record(@TempDir Path base) throws Exception {
        for (Jdk jdk : Jdk.values()) {
            Path directory = Files.createDirectory(base.resolve(jdk.name()));
            Jvm jvm = new Jvm(jdk, directory).main(FollowedWaits.class).recording("wait=on");
            if (jdk == Jdk.V25) {
                jvm.under("unshare", "--pid", "--fork", "--mount-proc");
            }
            Path file = jvm.record("convoy", "hops", "pool", "timeout", "http", "started")
                    .file();
            REQUESTS.put(jdk, Explained.events(file, "test.Request", "--top", 50));
            VERDICTS.put(jdk, Verdicts.of(directory, file));
        }
    }

    private static List<Explained> requests(Jdk jdk, String kind) {
        return REQUESTS.get(jdk).stream()
                .filter(request -> request.field("kind").equals(kind))
                .toList();
    }

    private static Explained endingAtThePeer(Jdk jdk, String kind) {
        Explained request = requests(jdk, kind).get(0);
        assertThat(request.shareOfWaiting(part -> part.is("socket", request.field("target"))))
                .as("%s", request)
                .isBetween(0.9, 1.0);
        return request;
    }

    @ParameterizedTest
    @EnumSource
    void aConvoyAddsUpItsHoldersOnOneLevel(Jdk jdk) {
        Explained lock = endingAtThePeer(jdk, "convoy").parts().get(0);

        assertThat(lock.text("cause")).isEqualTo("lock");
        assertThat(lock.text("description")).matches(".*ReentrantLock.*, held by holder-\\d and others");
        assertThat(lock.parts().get(0).count()).isEqualTo(FollowedWaits.HOLDERS);
        assertThat(lock.parts().get(0).stack()).contains("FollowedWaits.query:");
    }

    @ParameterizedTest
    @EnumSource
    void aFutureLeadsThroughAMonitorToThePeer(Jdk jdk) {
        Explained future = endingAtThePeer(jdk, "hops").parts().get(0);
        Explained monitor = future.parts().get(0);

        assertThat(future.is("thread", "worker")).as("%s", future).isTrue();
        assertThat(monitor.is("lock", "java.lang.Object")).as("%s", monitor).isTrue();
        assertThat(monitor.text("thread")).isEqualTo("owner");
        assertThat(monitor.parts().get(0).text("cause")).isEqualTo("socket");
    }

    @ParameterizedTest
    @EnumSource
    void anEmptyPoolShowsWhatItsUsersDid(Jdk jdk) {
        Explained pool = endingAtThePeer(jdk, "pool").longest("thread");

        assertThat(pool.text("frame")).contains("FollowedWaits.borrow:");
        assertThat(pool.text("subject")).startsWith("borrower-");
        assertThat(pool.parts().get(0).text("cause")).isEqualTo("socket");
        assertThat(VERDICTS.get(jdk).text("ContendedLock")).matches("WARNING .* waiting for 127\\.0\\.0\\.1:\\d+.*");
    }

    @ParameterizedTest
    @EnumSource
    void aTimeoutHasNoWaker(Jdk jdk) {
        assertThat(requests(jdk, "timeout")).hasSize(5).allSatisfy(request -> {
            Explained wait = request.longest("thread");
            assertThat(wait.text("timedOut")).isEqualTo("true");
            assertThat(wait.text("thread")).isNull();
            assertThat(wait.parts()).isEmpty();
        });
    }

    @ParameterizedTest
    @EnumSource
    void aThreadThatIsStartedForATaskLeadsToItsStarter(Jdk jdk) {
        assertThat(endingAtThePeer(jdk, "started").parts().get(0).text("subject"))
                .isEqualTo("starter");
    }

    @ParameterizedTest
    @CsvSource({"V17, paused", "V25, paused", "V25, paused-virtual"})
    void aSocketReadDoesNotHideThePauseThatProlongsIt(Jdk jdk, String step, @TempDir Path directory) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .main(FollowedWaits.class)
                .flags("-Xmx1g")
                .recording("wait=on")
                .record(step);
        Explained request = Explained.events(recorded.file(), "test.Request").get(0);

        assertThat(recorded.events("jdk.SocketRead")).isNotEmpty();
        assertThat(request.longest("pause").nanos()).as("%s", request).isGreaterThan(50_000_000);
    }

    /** Any rate above the default keeps the list's own limit, and lifts the one on CPU time, which depends on the machine. */
    @Test
    void idleThreadsDoNotCrowdShorterWaitsOutOfTheList(@TempDir Path directory) throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .main(FollowedWaits.class)
                .recording("wait=on,throttle=201/s")
                .record("crowd");
        Explained waits =
                Explained.events(recorded.file(), "test.Request").get(0).longest("socket");

        assertThat(recorded.where("kernel.WaitList", "group", "outermost"))
                .anyMatch(list -> list.getDuration("shortestTime").toMillis() > 40);
        assertThat(waits.text("estimate")).isEqualTo("false");
    }

    @Test
    void idleConsumersAndFuturesAreNoContention(@TempDir Path directory) throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .main(FollowedWaits.class)
                .recording("wait=on")
                .record("idle-pool");

        assertThat(recorded.events("jdk.ThreadPark")).hasSizeGreaterThan(50);
        // Until then the workload loads classes, for which it can really wait for a lock of JFR's.
        Instant warm = recorded.where("test.Request", "kind", "warm-up").get(0).getEndTime();
        assertThat(Verdicts.since(warm, directory, recorded.file()).text("ContendedLock"))
                .startsWith("OK ");
    }

    @ParameterizedTest
    @EnumSource
    void aSelectorThreadLeadsToThePeerThatWokeIt(Jdk jdk) {
        assertThat(endingAtThePeer(jdk, "http").parts().get(0).text("cause")).isEqualTo("thread");
    }
}
