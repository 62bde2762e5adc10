package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Libraries;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.linux.Kallsyms;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ProgramTrackingIT {
    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, agent", "V25, agent", "V25, attach"})
    void shortLivedProgramsAreRecordedAsBpftoolSeesThem(Jdk jdk, String way) throws Exception {
        Jvm jvm = new Jvm(jdk, directory).by(way).agent("wait=on");
        Recorded recorded;
        Bystanders brief;
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            // Without fentry, the promise is for programs that live until the agent's thread has been scheduled.
            brief = new Bystanders(directory, "bystander", 200, 10_000, app.thread("bpfjfr-programs"));
            brief.close();
            recorded = jvm.dump(app);
            app.finish().quietOutput();
        }
        Bystanders.assertComplete(recorded, brief.ids(), 200);

        // The same variants again, this time long enough for bpftool to look.
        try (Bystanders lasting = new Bystanders(directory, 200, Bystanders.UNTIL_CLOSED)) {
            Map<Integer, JsonObject> truth = new HashMap<>();
            JsonParser.parseString(bpftool("--json", "prog", "show"))
                    .getAsJsonArray()
                    .forEach(program ->
                            truth.put(program.getAsJsonObject().get("id").getAsInt(), program.getAsJsonObject()));
            Set<Integer> btfs = new HashSet<>();
            for (int i = 0; i < 200; i++) {
                JsonObject expected = truth.get(lasting.ids().get(i));
                RecordedEvent load = recorded.only(
                        "bpf.ProgramLoad", "programId", brief.ids().get(i));
                assertThat(Stream.of("programName", "tag", "programType").map(load::getString))
                        .containsExactlyElementsOf(Stream.of("name", "tag", "type")
                                .map(key -> expected.get(key).getAsString())
                                .toList());
                assertThat(Stream.of("complete", "own", "loaderPid", "loaderName", "eventThread")
                                .map(load::<Object>getValue))
                        .containsExactly(true, false, brief.pid(), "loader", null);
                RecordedEvent unload = recorded.only(
                        "bpf.ProgramUnload", "programId", brief.ids().get(i));
                assertThat(unload.getString("programName")).isEqualTo(Bystanders.NAME);
                assertThat(unload.getStartTime()).isAfter(load.getStartTime().plusMillis(10));
                btfs.add(load.getInt("btfDataId"));
            }
            assertThat(btfs)
                    .as("all variants have the same BTF, which is written once")
                    .hasSize(1);
            Files.write(
                    directory.resolve("recorded.btf"),
                    Base64.getDecoder()
                            .decode(recorded.only(
                                            "bpf.Btf", "btfId", btfs.iterator().next())
                                    .getString("data")));
            assertThat(bpftool("btf", "dump", "file", "recorded.btf"))
                    .contains(Bystanders.NAME)
                    .isEqualTo(bpftool(
                            "btf", "dump", "prog", "id", lasting.ids().get(0).toString()));
            assertThat(recorded.texts("bpf.Btf", "data")).doesNotHaveDuplicates();
        }
    }

    private String bpftool(String... arguments) throws Exception {
        return Child.run(
                        directory,
                        Stream.concat(Stream.of("bpftool"), Stream.of(arguments))
                                .toArray())
                .quietOutput();
    }

    @Tag("smoke")
    @Test
    void earlierProgramsAreInEveryChunkAndTheirDetailsInOne() throws Exception {
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("wait=on,stalls=off");
        try (Bystanders earlier = new Bystanders(directory, 1, Bystanders.UNTIL_CLOSED);
                Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            jvm.jcmd(app, "JFR.dump", "filename=first.jfr");
            jvm.jcmd(app, "JFR.dump", "filename=second.jfr");
            assertThat(app.descriptors())
                    .contains("anon_inode:[perf_event]")
                    .doesNotContain("anon_inode:bpf-prog", "anon_inode:btf");
            app.finish().quietOutput();
            int id = earlier.ids().get(0);

            Child.run(directory, Jdk.V17.tool("jfr"), "disassemble", "--max-chunks", 1, "recording.jfr")
                    .quietOutput();
            for (int chunk = 0; chunk < 3; chunk++) {
                RecordedEvent program = Recorded.read(directory.resolve("recording_" + chunk + ".jfr"))
                        .only("bpf.Program", "programId", id);
                assertThat(program.getString("programName")).isEqualTo(Bystanders.NAME);
                assertThat(program.getInt("loaderPid")).isEqualTo(Integer.MIN_VALUE);
            }
            Matcher summary = Pattern.compile("bpf.Program +(\\d+) +(\\d+)")
                    .matcher(Child.run(directory, Jdk.V17.tool("jfr"), "summary", "recording.jfr")
                            .quietOutput());
            assertThat(summary.find()).isTrue();
            // The lists of whatever else the host has loaded can be of any length.
            long lists = jvm.recorded().events("bpf.Program").stream()
                    .mapToLong(program -> (program.getString("attachments") + program.getString("maps")).length())
                    .filter(length -> length > 128)
                    .sum();
            assertThat((Long.parseLong(summary.group(2)) - lists) / Long.parseLong(summary.group(1)))
                    .isLessThan(200);
            assertFunctions(jvm.recorded().where("bpf.Function", "programId", id), id);
        }
    }

    private void assertFunctions(List<RecordedEvent> functions, int id) throws Exception {
        assertThat(functions)
                .extracting(function -> function.getString("functionName"))
                .containsExactly(Bystanders.NAME, Bystanders.SUBPROGRAM);
        int total = JsonParser.parseString(bpftool("--json", "prog", "show", "id", "" + id))
                .getAsJsonObject()
                .get("bytes_jited")
                .getAsInt();
        assertThat(functions.stream()
                        .mapToLong(function -> function.getLong("size"))
                        .sum())
                .isEqualTo(total);
        for (RecordedEvent function : functions) {
            assertThat(Base64.getDecoder().decode(function.getString("code"))).hasSize((int) function.getLong("size"));
            assertThat(Kallsyms.functions().stream().filter(symbol -> symbol.address() == function.getLong("address")))
                    .singleElement()
                    .matches(symbol -> symbol.name().endsWith("_" + function.getString("functionName")));
        }
        List<String> source = Files.readAllLines(Built.ROOT.resolve("integration-tests/src/test/bpf/bystander.bpf.c"));
        assertThat(JsonParser.parseString(functions.get(1).getString("lines"))
                        .getAsJsonArray()
                        .asList())
                .extracting(JsonElement::getAsJsonObject)
                .anyMatch(line -> line.get("source").getAsString().contains("bpf_get_prandom_u32"))
                .allSatisfy(line -> {
                    assertThat(line.get("file").getAsString()).endsWith("bystander.bpf.c");
                    assertThat(line.get("source").getAsString())
                            .isEqualTo(
                                    source.get(line.get("line").getAsInt() - 1).strip());
                    assertThat(line.get("offset").getAsLong())
                            .isBetween(0L, functions.get(1).getLong("size") - 1);
                });
    }

    @Test
    void aProgramThatIsGoneIsKnownFromTheSideBand() throws Exception {
        // Without libbpf nothing copies it inside the kernel.
        Jvm jvm = Libraries.withoutLibbpf(directory).recording("wait=on,stalls=off");
        int id;
        try (Child app = jvm.start("pause")) {
            app.awaitLine("paused");
            app.freeze();
            try (Bystanders missed = new Bystanders(directory, 1, 0)) {
                id = missed.ids().get(0);
            }
            app.thaw();
            app.finish().quietOutput();
        }

        Recorded recorded = jvm.recorded();
        RecordedEvent load = recorded.only("bpf.ProgramLoad", "programId", id);
        assertThat(Stream.of("complete", "programName", "programType", "btfId").map(load::<Object>getValue))
                .containsExactly(false, Bystanders.NAME, null, Integer.MIN_VALUE);
        assertThat(load.getString("tag")).matches("[0-9a-f]{16}");
        assertThat(recorded.where("bpf.Function", "programId", id))
                .extracting(function -> function.getString("functionName"))
                .containsExactly(Bystanders.NAME, Bystanders.SUBPROGRAM);
    }

    @Test
    void trackingNeedsNoLibbpf() throws Exception {
        Jvm jvm = Libraries.withoutLibbpf(directory).recording("stalls=off," + Built.load("marks"));
        try (Bystanders earlier = new Bystanders(directory, 1, Bystanders.UNTIL_CLOSED)) {
            Child.Result result = jvm.run("hello");

            assertThat(result.err())
                    .hasLineCount(1)
                    .contains(
                            "Cannot load libbpf.so.1",
                            "file too short",
                            "undefined symbol: only_in_glibc",
                            "Install libbpf");
            assertThat(jvm.recorded()
                            .only("bpf.Program", "programId", earlier.ids().get(0))
                            .getBoolean("complete"))
                    .isTrue();
        }
    }

    @Test
    void programsOffRecordsNone() throws Exception {
        Recorded recorded = new Jvm(Jdk.V17, directory)
                .recording("programs=off," + Built.load("marks"))
                .record("mark:1");

        assertThat(recorded.events("bpf.ProgramLoad")).isEmpty();
        assertThat(recorded.events("bpf.Program")).isEmpty();
        assertThat(recorded.events("bpf.marks.marks")).hasSize(1);
        assertThat(recorded.feature("programs").getBoolean("active")).isFalse();
    }
}
