package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Programs that their loader closes at once. */
class ShortLivedProgramsIT {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, bystander, 3000", "V25, big_bystander, 3000"})
    void noneGoesUnseen(Jdk jdk, String object, int count) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).recording("strict=on,programs=complete");
        List<Integer> ids;
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            try (Bystanders brief = new Bystanders(directory, object, count, 0)) {
                ids = brief.ids();
            }
            app.finish().quietOutput();
        }

        Bystanders.assertComplete(jvm.recorded(), ids, count);
    }

    @Test
    void whatTheCopyCannotHoldIsReported() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("strict=on,programs=complete");
        Set<Integer> ids;
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            app.freeze();
            try (Bystanders brief = new Bystanders(directory, "big_bystander", 150, 0, "distinct")) {
                ids = Set.copyOf(brief.ids());
            }
            app.thaw();
            app.finish().quietOutput();
        }

        Recorded recorded = jvm.recorded();
        assertThat(recorded.events("bpf.ProgramLoad").stream().filter(load -> ids.contains(load.getInt("programId"))))
                .hasSize(150)
                .extracting(load -> load.getBoolean("complete"))
                .contains(true, false);
        assertThat(recorded.where("bpf.ProgramLoad", "complete", true).stream()
                        .filter(load -> ids.contains(load.getInt("programId"))))
                .as("BTFs that differ in one number are told apart")
                .allMatch(load -> load.getInt("btfDataId") == load.getInt("btfId"));
        List<RecordedEvent> incomplete = recorded.where("bpf.ProgramLoad", "complete", false);
        assertThat(recorded.where("bpf.DataLoss", "source", "programs-copy").stream()
                        .mapToLong(loss -> loss.getLong("count"))
                        .sum())
                .as("at least ours, and at most those of the whole host")
                .isBetween(
                        incomplete.stream()
                                .filter(load -> ids.contains(load.getInt("programId")))
                                .count(),
                        incomplete.stream()
                                .filter(load -> !load.getBoolean("own"))
                                .count());
    }
}
