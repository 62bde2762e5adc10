package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonParser;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Released;
import java.io.RandomAccessFile;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import jdk.jfr.EventType;
import jdk.jfr.ValueDescriptor;
import jdk.jfr.consumer.RecordingFile;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;
import org.openjdk.jmc.flightrecorder.rules.IRule;
import org.openjdk.jmc.flightrecorder.rules.RuleRegistry;

/** A program or script that was written against a release keeps working: no released name disappears. */
@Tag("smoke")
class ReleasedNamesIT {
    /** Makes the one call that {@code header.bpf.c} looks for. */
    static final class Seek {
        public static void main(String[] none) throws Exception {
            try (RandomAccessFile file = new RandomAccessFile("seek.bin", "rw")) {
                file.seek(4711);
            }
        }
    }

    private static final Released FIRST = new Released(1);

    @TempDir
    static Path directory;

    private static Recorded recorded;

    @BeforeAll
    static void recordWithEveryFeature() throws Exception {
        recorded = new Jvm(Jdk.V17, directory)
                .recording("strict=on,cost=on,method=a.B#c,probe=rawtracepoint:task_rename,probe=syscall:fsync,"
                        + "counters=cpu-clock,probe=tracepoint:syscalls:sys_exit_fsync,load="
                        + FIRST.file("header.bpf.c") + ",var.target_pid=%p")
                .main(Seek.class)
                .record();
    }

    private static void assertNothingIsGone(String list, Collection<String> present) throws Exception {
        Released.present(list, present);
        for (Released release : Released.all().toList()) {
            assertThat(release.lines(list))
                    .as(list + " of " + release)
                    .isNotEmpty()
                    .isSubsetOf(present);
        }
    }

    /** Options are parsed in order, so an error about the one after the file shows that all in it were accepted. */
    @ParameterizedTest
    @MethodSource("dev.bpfjfr.it.support.Released#all")
    void everyOptionIsStillAccepted(Released release) throws Exception {
        Child.Result result = new Jvm(Jdk.V17, directory)
                .agent("config=" + release.file("options.conf") + ",unheard=of")
                .run();

        assertThat(result.err()).startsWith("bpfjfr: Bad option 'unheard=of'");
        assertThat(result.status()).isEqualTo(1);
    }

    @Test
    void everyEventFieldAndMacroIsStillThere() throws Exception {
        List<String> fields = new ArrayList<>();
        try (RecordingFile file = new RecordingFile(recorded.file())) {
            for (EventType type : file.readEventTypes()) {
                if (type.getName().matches("(bpf|kernel)\\..*")) {
                    type.getFields().forEach(field -> fields.add(type.getName() + " " + describe(field)));
                }
            }
        }
        recorded.texts("bpf.Feature", "feature").stream()
                .filter(feature -> !feature.startsWith("load="))
                .forEach(feature -> fields.add("bpf.Feature feature=" + feature));
        assertNothingIsGone("event-fields.txt", fields);
        assertThat(recorded.numbers("bpf.header.seeks", "offset")).containsExactly(4711L, 4711L);
        assertThat(recorded.lost("bpf.header.seeks")).isOne();
    }

    private static String describe(ValueDescriptor field) {
        return field.getName() + " " + field.getTypeName()
                + (field.getContentType() == null ? "" : " " + field.getContentType());
    }

    @Test
    void everyCommandAndJsonKeyIsStillThere() throws Exception {
        Path costly = FIRST.recording("costly");
        Set<String> keys = new HashSet<>();
        for (List<Object> command : List.<List<Object>>of(
                List.of("doctor", "record=off,stalls=off,programs=off"),
                List.of("list", "software:*"),
                List.of("explain", FIRST.recording("waits"), "test.Request", "--top", 3),
                List.of("report", FIRST.recording("starved"), "--html", "page.html"),
                List.of("programs", costly),
                List.of("annotate", costly, "costly", "--asm"),
                List.of("btf", recorded.file(), "on_lseek", "seek.btf"))) {
            // Without privileges, doctor fails and list finds nothing. Both still print their keys.
            Child.Result result = new Commands(directory)
                    .run(Stream.concat(command.stream(), Stream.of("--json")).toArray());
            assertThat(result.out()).as(result.err()).isNotBlank();
            addKeys(command.get(0) + " ", JsonParser.parseString(result.out()), keys);
        }

        assertNothingIsGone("json-keys.txt", keys);
        assertThat(new Commands(directory).run("attach", "--help").quietOutput())
                .contains("PID [OPTIONS]");
    }

    private static void addKeys(String path, JsonElement value, Set<String> keys) {
        if (value.isJsonObject()) {
            value.getAsJsonObject().asMap().forEach((key, member) -> addKeys(path + "." + key, member, keys));
        } else if (value.isJsonArray()) {
            keys.add(path + "[]");
            value.getAsJsonArray().forEach(item -> addKeys(path + "[]", item, keys));
        } else {
            keys.add(path);
        }
    }

    /** JMC saves a user's limits under these ids. */
    @Test
    void everyRuleAndPreferenceIsStillThere() throws Exception {
        List<String> ids = new ArrayList<>();
        for (IRule rule : RuleRegistry.getRules()) {
            ids.add(rule.getId());
            rule.getConfigurationAttributes().forEach(limit -> ids.add(limit.getIdentifier()));
        }

        assertNothingIsGone("rules.txt", ids);
    }
}
