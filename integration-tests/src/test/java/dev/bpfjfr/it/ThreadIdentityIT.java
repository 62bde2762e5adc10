package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Identities;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** An event names the Java thread that its OS thread was at the time, or none. */
class ThreadIdentityIT {
    @TempDir
    Path directory;

    @ParameterizedTest
    @EnumSource
    void destroyJavaVmGetsNoneOfMainsTime(Jdk jdk) throws Exception {
        Recorded recorded = new Jvm(jdk, directory)
                .main(Identities.class)
                .recording("wait=on,programs=off")
                .record("main-returns");

        Instant mainEnded = recorded.events("jdk.ThreadEnd").stream()
                .filter(end -> "main".equals(end.getThread("thread").getJavaName()))
                .findFirst()
                .orElseThrow()
                .getStartTime();
        Duration half = Duration.ofMillis(Identities.MAIN_MILLIS / 2);
        assertThat(recorded.on("DestroyJavaVM", "kernel.ThreadSummary"))
                .isNotEmpty()
                .allSatisfy(summary -> assertThat(summary.getStartTime()).isAfter(mainEnded.minus(half)));
        assertThat(recorded.on("main", "kernel.ThreadSummary"))
                .allSatisfy(summary -> assertThat(summary.getEndTime()).isBefore(mainEnded.plus(half)));
        assertThat(Stalled.total(recorded.on("main", "kernel.ThreadSummary"), "idleTime"))
                .as("main's sleep in poll")
                .isGreaterThan(
                        Duration.ofMillis(Identities.MAIN_MILLIS * 9 / 10).toNanos());
        assertThat(recorded.on("survivor", "kernel.ThreadSummary")).isNotEmpty();
    }

    @Test
    void anIdThatJfrBorrowsOnJdk17IsNotTakenForTheThreadsOwn() throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .main(Identities.class)
                .recording("wait=on,programs=off,probe=syscall:clock_gettime")
                .record("cpu-load");

        List<RecordedEvent> named = recorded.all().stream()
                .filter(event -> event.hasField("osThreadName") && event.getThread() != null)
                .filter(event -> "JFR Periodic Ta".equals(event.getString("osThreadName")))
                .toList();
        assertThat(named.stream().map(Recorded::threadName).distinct()).containsExactly("JFR Periodic Tasks");
    }
}
