package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.io.InputStream;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import jdk.jfr.Configuration;
import jdk.jfr.EventType;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The shipped {@code .jfc} files, each after one of the JDK's. */
class SettingsIT {
    /** Waits on a pipe, often for a few milliseconds and then for long. */
    static final class Reader {
        public static void main(String[] none) throws Exception {
            String script = "for i in $(seq 30); do sleep 0.002; echo; done; for i in 1 2 3; do sleep 0.1; echo; done";
            try (InputStream in = new ProcessBuilder("sh", "-c", script).start().getInputStream()) {
                while (in.read() >= 0) {
                    // Computing keeps the waits from being merged.
                    for (long end = System.nanoTime() + 1_200_000; System.nanoTime() < end; ) {
                        Thread.onSpinWait();
                    }
                }
            }
        }
    }

    @TempDir
    Path directory;

    private Recorded record(Jdk jdk, String base, String name, String options) throws Exception {
        Path file = Built.ROOT.resolve("jfc/" + name);
        Recorded recorded = new Jvm(jdk, directory)
                .agent(options)
                .flags("-XX:StartFlightRecording:filename=recording.jfr,settings=" + base + ",settings=" + file)
                .main(Reader.class)
                .record();
        try (RecordingFile read = new RecordingFile(recorded.file())) {
            assertThat(read.readEventTypes().stream().map(EventType::getName))
                    .containsAll(Configuration.create(file).getSettings().keySet().stream()
                            .map(setting -> setting.replaceAll("#.*", ""))
                            // These exist only with an object, a server or a virtual thread, or without BPF.
                            .filter(
                                    type -> !type.matches(
                                            "bpf\\.(Print|MapEntry)|kernel\\.(Request.*|VirtualThreadList|Cgroup.*|NetworkSummary)"))
                            .toList());
        }
        assertThat(recorded.events("jdk.JVMInformation")).isNotEmpty();
        return recorded;
    }

    private static List<Duration> waits(Recorded recorded) {
        return recorded.on("main", "kernel.Blocked").stream()
                .filter(stall -> !stall.getBoolean("inProgress")
                        && stall.getDuration("earlierTime").isZero())
                .map(RecordedEvent::getDuration)
                .toList();
    }

    @Test
    void lowOverheadKeepsOnlyLongStalls() throws Exception {
        Recorded recorded = record(Jdk.V17, "default", "bpfjfr-low.jfc", "wait=on,stalls=1ms");

        assertThat(waits(recorded)).isNotEmpty().allMatch(wait -> wait.toMillis() >= 19);
        assertThat(recorded.events("kernel.ThreadSummary")).isEmpty();
    }

    @Tag("smoke")
    @Test
    void everythingKeepsShortOnesToo() throws Exception {
        Recorded recorded = record(
                Jdk.V25,
                "profile",
                "bpfjfr-all.jfc",
                "cost=on,counter.clock=cpu-clock,probe=syscall:fsync,probe=rawtracepoint:task_rename,method=a.B#c");

        assertThat(waits(recorded)).anyMatch(wait -> wait.toMillis() < 10);
        assertThat(recorded.events("kernel.ThreadSummary")).isNotEmpty();
    }
}
