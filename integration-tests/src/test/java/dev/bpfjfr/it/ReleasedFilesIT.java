package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Released;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.MessageDigest;
import java.util.ArrayList;
import java.util.HexFormat;
import java.util.List;
import java.util.stream.Stream;
import jdk.jfr.Configuration;
import jdk.jfr.EventType;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

/** What users stored with a release still opens, whole. {@link ReleasedNamesIT} reads its file of options. */
class ReleasedFilesIT {
    @TempDir
    Path directory;

    static Stream<Arguments> recordings() {
        return Released.all().flatMap(release -> {
            try {
                return release.lines("recordings.txt").stream()
                        .map(line -> line.split(" ")[0])
                        .distinct()
                        .map(name -> Arguments.of(release, name));
            } catch (IOException e) {
                throw new UncheckedIOException(e);
            }
        });
    }

    @ParameterizedTest
    @MethodSource("recordings")
    void aRecordingHoldsWhatItsReleaseReadInIt(Released release, String name) throws Exception {
        Path file = release.recording(name);
        Commands commands = new Commands(directory);
        JsonObject report = commands.json("report", file);
        JsonObject programs = commands.json("programs", file);
        JsonObject summaries = commands.json("explain", file, "kernel.ThreadSummary");

        List<String> read = new ArrayList<>();
        read.add("sha256 "
                + HexFormat.of().formatHex(MessageDigest.getInstance("SHA-256").digest(Files.readAllBytes(file))));
        read.add("nanos " + report.get("nanos") + " damage " + report.get("damage"));
        for (JsonObject stalls : Commands.objects(report, "stalls")) {
            read.add(stalls.get("type").getAsString() + " " + stalls.get("count") + " nanos " + stalls.get("nanos"));
        }
        read.add("programs " + Commands.objects(programs, "programs").size() + " samples "
                + programs.get("totalSamples"));
        read.add("summaries " + summaries.get("count"));
        assertThat(read.stream().map(line -> name + " " + line))
                .containsExactlyElementsOf(release.lines("recordings.txt").stream()
                        .filter(line -> line.startsWith(name + " "))
                        .toList());
    }

    @ParameterizedTest
    @MethodSource("dev.bpfjfr.it.support.Released#all")
    void everySettingOfItsJfcFilesStillExists(Released release) throws Exception {
        Path low = release.file("bpfjfr-low.jfc");
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .agent("cost=on,counter.clock=cpu-clock,probe=syscall:fsync,probe=rawtracepoint:task_rename,"
                        + "method=a.B#c,load=" + release.file("header.bpf.c"))
                .flags("-XX:StartFlightRecording:filename=recording.jfr,settings=default,settings=" + low)
                .record("gc");

        List<String> settings = new ArrayList<>();
        try (RecordingFile file = new RecordingFile(recorded.file())) {
            for (EventType type : file.readEventTypes()) {
                type.getSettingDescriptors().forEach(setting -> settings.add(type.getName() + "#" + setting.getName()));
            }
        }
        for (Path jfc : List.of(low, release.file("bpfjfr-all.jfc"))) {
            assertThat(Configuration.create(jfc).getSettings().keySet()).isSubsetOf(settings);
        }
        assertThat(recorded.events("bpf.Program")).isNotEmpty();
        assertThat(recorded.events("kernel.ThreadSummary")).isEmpty();
    }
}
