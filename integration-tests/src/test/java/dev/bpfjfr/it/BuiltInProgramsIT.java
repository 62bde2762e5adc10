package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Page;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The agent's own programs stay out of the way. Those of a {@code load=} are the user's, and do not. */
class BuiltInProgramsIT {
    @TempDir
    Path directory;

    /** Other JVMs on the host have programs of the same names, so these go by id. */
    private static Set<Integer> ownIds(Recorded recorded, String type) {
        Set<Integer> own = recorded.where("bpf.ProgramLoad", "own", true).stream()
                .map(load -> load.getInt("programId"))
                .collect(Collectors.toSet());
        return recorded.events(type).stream()
                .map(event -> event.getInt("programId"))
                .filter(own::contains)
                .collect(Collectors.toSet());
    }

    private static RecordedEvent ownLoad(Recorded recorded, String name) {
        return recorded.where("bpf.ProgramLoad", "programName", name).stream()
                .filter(load -> load.getBoolean("own"))
                .findFirst()
                .orElseThrow();
    }

    @ParameterizedTest
    @ValueSource(strings = {"agent", "attach"})
    void theyAreOneLineAndHaveNoCodeOrBtf(String way) throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .by(way)
                .recording("wait=on," + Built.load("marks"))
                .record("mark:1");
        RecordedEvent builtIn = ownLoad(recorded, "bpfjfr_sched_switch");
        int id = builtIn.getInt("programId");
        int usersId = ownLoad(recorded, "on_lseek").getInt("programId");

        assertThat(ownIds(recorded, "bpf.Function")).containsExactly(usersId);
        assertThat(builtIn.getInt("btfDataId")).isEqualTo(Integer.MIN_VALUE);
        assertThat(builtIn.getInt("btfId")).isPositive();
        assertThat(recorded.where("bpf.Btf", "btfId", builtIn.getInt("btfId"))).isEmpty();

        Commands commands = new Commands(directory);
        int count = ownIds(recorded, "bpf.ProgramLoad").size() - 1;
        String line = "bpfjfr itself: " + count + " programs, with libbpf's feature tests";
        String row = "(?m)^ *" + id + " +bpfjfr_sched_switch";
        assertThat(commands.run("programs", recorded.file()).quietOutput())
                .contains(line + ". --all lists them.")
                .containsPattern("(?m)^ *" + usersId + " +on_lseek")
                .doesNotContainPattern(row);
        assertThat(commands.run("programs", "--all", recorded.file()).quietOutput())
                .containsPattern(row)
                .doesNotContain(line);
        assertThat(Commands.objects(commands.json("programs", recorded.file()), "programs"))
                .filteredOn(program -> program.get("builtIn").getAsBoolean())
                .hasSize(count);
        for (Child.Result refused : List.of(
                commands.run("annotate", recorded.file(), id), commands.run("btf", recorded.file(), id, "own.btf"))) {
            assertThat(refused.status()).isOne();
            assertThat(refused.err()).hasLineCount(1).contains("built into bpfjfr", "cost=on");
        }
        String[] page = Page.dom(directory, recorded.file()).split("<details id=\"built-in\">", -1);
        assertThat(page[0]).doesNotContain(">" + id + "</td>");
        assertThat(page[1])
                .startsWith("<summary>" + line + "<")
                .contains(">" + id + "</td>")
                .doesNotContain(">" + usersId + "</td>");
    }

    @Test
    void oneThatIsSampledCanBeAnnotated() throws Exception {
        // The probe's programs run with interrupts on, so the timer can fall in them.
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("wait=on,cost=on,probe=syscall:lseek,threshold=1s");
        try (Child app = jvm.start(("pause marks:200000 ".repeat(100) + "pause").split(" ", -1))) {
            app.awaitLine("paused");
            Child.await(() -> {
                app.resume();
                app.awaitLine("paused");
                return !ownIds(jvm.dump(app), "bpf.ProgramSample").isEmpty();
            });
            app.terminate();
        }

        Recorded recorded = jvm.recorded();
        Set<Integer> sampled = ownIds(recorded, "bpf.ProgramSample");
        assertThat(ownIds(recorded, "bpf.Function"))
                .isEqualTo(sampled)
                .doesNotContain(ownLoad(recorded, "bpfjfr_tcp_retransmit").getInt("programId"));
        int id = sampled.iterator().next();
        Commands commands = new Commands(directory);
        JsonObject annotated = commands.json("annotate", recorded.file(), id);
        assertThat(Commands.objects(Commands.objects(annotated, "functions").get(0), "lines"))
                .isNotEmpty();
        commands.run("btf", recorded.file(), id, "own.btf").quietOutput();
        assertThat(Child.run(directory, "bpftool", "btf", "dump", "file", "own.btf")
                        .quietOutput())
                .contains("FUNC '" + annotated.get("name").getAsString() + "'");
        assertThat(commands.run("programs", recorded.file()).quietOutput())
                .containsPattern("bpfjfr itself: .*% of the JVM's CPU time, \\d+ runs");
    }
}
