package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import dev.bpfjfr.it.apps.Incidents;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.OnDisk;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Each incident under the default options: its wait goes to the right cause, and gets the right verdict. */
class IncidentsIT {
    @TempDir(factory = OnDisk.class)
    Path directory;

    private Recorded record(Jdk jdk, String way, String incident) throws Exception {
        return new Jvm(jdk, directory)
                .by(way)
                .main(Incidents.class)
                .recording("wait=on")
                .record(incident);
    }

    private List<Explained> slowest(String kind, int count) throws Exception {
        List<Explained> requests = Explained.events(
                directory.resolve("recording.jfr"), "test.Request", "--where", "kind=" + kind, "--top", count);
        assertThat(requests).hasSize(count);
        return requests;
    }

    private Verdicts verdicts() throws Exception {
        return Verdicts.of(directory, directory.resolve("recording.jfr"));
    }

    private static void assertWaitsForItsTarget(Explained request, String cause, String detail) {
        assertThat(request.shareOfWaiting(
                        part -> part.is(cause, request.field("target")) && Objects.equals(detail, part.text("detail"))))
                .as("%s", request)
                .isGreaterThan(0.9);
    }

    @ParameterizedTest
    @CsvSource({"V17, agent", "V25, attach"})
    void aLockIsFollowedIntoItsHoldersSync(Jdk jdk, String way) throws Exception {
        record(jdk, way, "lock-holder");

        assertThat(slowest("lock-holder", 3)).allSatisfy(request -> {
            Explained lock = request.longest("lock");
            assertThat(lock.text("thread")).isEqualTo("checkpointer");
            assertThat(lock.stack()).contains("Incidents.touch:");
            assertThat(lock.longest("file").stack()).contains("Incidents.checkpoint:");
            assertThat(request.shareOfWaiting(part -> request.field("target").equals(part.text("subject"))))
                    .as("%s", request)
                    .isGreaterThan(0.9);
        });
        assertThat(verdicts().text("ContendedLock"))
                .matches(
                        "(WARNING|INFO) .* checkpointer.* fsync on /.*/checkpoint.dat.* Move that I/O out of the lock.*");
    }

    @Test
    void shortSyncsAreCountedAndJudged() throws Exception {
        Recorded recorded = record(Jdk.V25, "agent", "short-syncs");
        String log = directory.toRealPath().resolve("log.dat").toString();
        List<RecordedEvent> syncs = recorded.where("kernel.WaitSummary", "target", log).stream()
                .filter(total -> "fsync".equals(total.getString("syscall"))
                        && total.getString("cause").equals("file"))
                .toList();
        List<RecordedEvent> periods = recorded.on("main", "kernel.ThreadSummary");

        assertThat(Stalled.total(syncs, "count"))
                .isCloseTo(50L * recorded.events("test.Request").size(), withinPercentage(10));
        assertThat(Stalled.total(syncs, "waitTime"))
                .isCloseTo(
                        Stalled.total(periods, "blockedTime") - Stalled.total(periods, "idleTime"),
                        withinPercentage(10));
        List<Explained> requests = slowest("short-syncs", 3);
        assertThat(requests)
                .allSatisfy(request -> assertThat(request.shareOfWaiting(
                                part -> log.equals(part.text("subject")) || part.is("sleep", null)))
                        .as("%s", request)
                        .isGreaterThan(0.9));
        // An estimated count grows with the request's length, so only the sum over all requests is known.
        int count = recorded.where("test.Request", "kind", "short-syncs").size();
        assertThat(slowest("short-syncs", count).stream()
                        .flatMap(Explained::below)
                        .filter(part -> part.is("file", log))
                        .mapToLong(Explained::count)
                        .sum())
                .isCloseTo(50L * count, withinPercentage(25));
        assertThat(verdicts().text("SlowDisk")).matches("WARNING .* on " + Pattern.quote(log) + ".* Sync less often.*");
    }

    @Tag("smoke")
    @Test
    void nagleIsToldFromASlowPeer() throws Exception {
        record(Jdk.V25, "agent", "nagle");

        // A hypervisor can delay the ACK's timer, and the longest requests are those where it did.
        List<Explained> requests = slowest("nagle", 50);
        assertThat(requests)
                .filteredOn(request -> request.shareOfWaiting(part ->
                                part.is("socket", request.field("target")) && "peer-nagle".equals(part.text("detail")))
                        > 0.9)
                .hasSizeGreaterThan(requests.size() / 2);
        assertThat(requests)
                .allMatch(request -> request.shareOfWaiting(part -> part.is("socket", request.field("target"))) > 0.9);
        assertThat(verdicts().text("Nagle"))
                .matches("WARNING .*" + requests.get(0).field("target") + ".* TCP_NODELAY.*");
    }

    @ParameterizedTest
    @CsvSource({"V25, agent", "V17, attach"})
    void anOverflowingBacklogIsSeenFromBothSides(Jdk jdk, String way) throws Exception {
        Recorded recorded = record(jdk, way, "listen-overflow");

        List<Explained> requests = slowest("listen-overflow", 3);
        String listener = requests.get(0).field("target");
        assertThat(requests).allSatisfy(request -> {
            assertWaitsForItsTarget(request, "socket", "connect-retried");
            assertThat(request.json().get("notes").toString()).contains("listener on " + listener + " overflowed");
        });
        assertThat(recorded.texts("kernel.ListenOverflow", "localAddress")).containsOnly(listener);
        assertThat(recorded.numbers("kernel.ListenOverflow", "backlog")).containsOnly(5L);
        assertThat(Stalled.total(recorded.events("kernel.ListenOverflow"), "count"))
                .isBetween(3L, (long) recorded.events("kernel.TcpRetransmit").size());
        assertThat(verdicts().text("ListenOverflow")).matches("WARNING .*" + listener + ".* backlog .*somaxconn.*");
    }

    @Test
    void everyRareSlowReadNamesItsPeer() throws Exception {
        record(Jdk.V25, "agent", "rare-slow-read");

        List<Explained> requests = slowest("rare-slow-read", 8);
        assertThat(requests).allSatisfy(request -> {
            assertWaitsForItsTarget(request, "socket", null);
            assertThat(request.longest("socket").stack()).contains("Request.handle:");
        });
        assertThat(verdicts().text("SlowPeer"))
                .matches("WARNING .* for " + requests.get(0).field("target") + ".* slow to answer.*");
    }

    @Test
    void healthyRunsStayQuiet() throws Exception {
        Recorded recorded = new Jvm(Jdk.V25, directory)
                .main(Incidents.class)
                .flags("-Dhealthy=true")
                .recording("wait=on")
                .record("lock-holder", "short-syncs", "nagle", "listen-overflow", "rare-slow-read");
        Verdicts verdicts = verdicts();

        assertThat(recorded.events("kernel.ListenOverflow")).isEmpty();
        assertThat(List.of("Nagle", "ListenOverflow", "FullPipe", "RoundTrips"))
                .allSatisfy(rule -> assertThat(verdicts.text(rule)).startsWith("OK "));
        // On a busy machine a peer, a holder or the disk really is slow at times. The requests' own clocks show how
        // much.
        assertThat(verdicts.text("SlowDisk")).matches("OK .*|(?!.*log\\.dat).*");
        long slowNanos = Stalled.nanos(recorded.events("test.Request").stream()
                .filter(request -> !request.getString("kind").matches("short-syncs|warm-up")
                        && request.getDuration().toMillis() >= 20)
                .toList());
        assertThat(List.of("SlowPeer", "ContendedLock"))
                .allMatch(
                        rule -> verdicts.text(rule).startsWith("OK ") || slowNanos >= 100_000_000, "quiet, or excused");
    }
}
