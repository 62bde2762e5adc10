package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Guest;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What cgroups do to a JVM from outside: a neighbour takes its CPU, it is frozen, and it is held at memory.high. */
@Tag("guest")
class CgroupsGuestIT {
    private static final String SCRIPT = """
            groups=/sys/fs/cgroup
            echo +memory >$groups/cgroup.subtree_control
            mkdir $groups/jvm $groups/batch
            mkfifo /tmp/in /tmp/out
            (echo 0 >$groups/jvm/cgroup.procs; exec taskset 1 JAVA </tmp/in >/tmp/out) & jvm=$!
            exec 3>/tmp/in 4</tmp/out
            read -r paused <&4

            ln -s /bin/sh /tmp/hog
            (echo 0 >$groups/batch/cgroup.procs; exec taskset 1 nice -n -10 /tmp/hog -c 'while :; do :; done') & hog=$!
            echo >&3
            read -r paused <&4
            kill $hog

            echo 1 >$groups/jvm/cgroup.freeze
            until grep -q 'frozen 1' $groups/jvm/cgroup.events; do sleep 0.1; done
            sleep 1
            echo 0 >$groups/jvm/cgroup.freeze

            echo 16M >$groups/jvm/memory.high
            echo >&3
            # A whole stack would have that function during reclaim too, which comes before the sleep.
            # The agent's own threads sleep there too, and get no events.
            held() { grep -ls handle_over_high /proc/$jvm/task/*/wchan | sed s/wchan/comm/ | xargs -r grep -sv ^bpfjfr-; }
            until [ -n "$(held)" ]; do sleep 0.1; done
            echo max >$groups/jvm/memory.high
            wait $jvm
            """;

    private static Recorded recorded;

    @BeforeAll
    static void record(@TempDir Path directory) throws Exception {
        String settings = "java -Xlog:jfr+startup=off '-XX:StartFlightRecording:filename=recording.jfr,settings=none"
                + ",+kernel.Blocked#enabled=false,+kernel.PageFault#threshold=1h' ";
        String java = Guest.java("wait=on,programs=off", Script.class, "pause spin:500 pause faults:100")
                .replaceFirst("java ", settings);
        Guest.AMD64.run(directory, SCRIPT.replace("JAVA", java)).quietOutput();
        recorded = Recorded.read(directory.resolve("recording.jfr"));
    }

    @Test
    void aCulpritIsNamedWithItsCgroup() {
        assertThat(recorded.where("kernel.RunQueueWait", "culpritName", "hog"))
                .isNotEmpty()
                .allMatch(wait -> "/batch".equals(wait.getString("culpritCgroup")));
    }

    @Test
    void aFrozenCgroupIsAStop() throws Exception {
        assertThat(recorded.on("main", "kernel.Stopped")).singleElement().satisfies(stop -> {
            assertThat(stop.getString("kind")).isEqualTo("cgroup freezer");
            assertThat(stop.getDuration().toMillis()).isGreaterThanOrEqualTo(990);
        });
        assertThat(new Commands(recorded.file().getParent())
                        .run("report", recorded.file())
                        .quietOutput())
                .contains("Process Stopped. The process was stopped", "docker pause");
    }

    @Test
    void aSleepAtMemoryHighFollowsTheSettingsOfMemoryReclaim() {
        assertThat(recorded.texts("kernel.MemoryReclaim", "kind")).contains("cgroup over memory.high");
        assertThat(recorded.events("kernel.Blocked")).isEmpty();
        assertThat(recorded.events("kernel.PageFault")).isEmpty();
    }
}
