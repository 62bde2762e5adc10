package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import com.google.gson.JsonObject;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Folded;
import dev.bpfjfr.it.support.Stored;
import dev.bpfjfr.it.support.Trace;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ExportIT {
    @TempDir
    Path directory;

    private static long micros(Map<String, Long> stacks, String start) {
        return stacks.entrySet().stream()
                .filter(stack -> stack.getKey().startsWith(start))
                .mapToLong(Map.Entry::getValue)
                .sum();
    }

    @Tag("smoke")
    @Test
    void theFoldedStacksOfShortWaitsAddUpToTheirTotals() throws Exception {
        Path recording = Stored.recording("named-waits");
        long nanos = Commands.objects(new Commands(directory).json("report", recording), "waits").stream()
                .filter(total -> total.get("cause").getAsString().equals("socket"))
                .mapToLong(total -> total.get("nanos").getAsLong())
                .sum();

        Map<String, Long> stacks = Folded.export(directory, recording);

        assertThat(micros(stacks, "socket;")).isCloseTo(nanos / 1000, withinPercentage(1));
        assertThat(stacks.keySet())
                .anyMatch(stack -> stack.matches("socket;127.0.0.1:\\d+;\\[short waits].*"))
                .anyMatch(stack ->
                        stack.matches("socket;127.0.0.1:\\d+;java.lang.Thread.run:\\d+;.*NamedWaits.*;[^;]*_\\[k]"));
    }

    @Test
    void hostileNamesBreakNeitherFormat() throws Exception {
        Path recording = Stored.madeUp(directory);
        String name = "</script><img src=x onerror=\"document.title='owned'\">{{data}}";

        assertThat(Folded.export(directory, recording).keySet())
                .anyMatch(stack -> stack.startsWith("socket;peer" + name + ":\\??[2J 17;java.lang.Thread.run:840;"));
        Trace trace = Trace.export(directory, recording);
        assertThat(trace.threadNames().values()).contains("thread" + name + ";\\??[2J 17");
        assertThat(trace.named("b", "GET /route" + name)).hasSize(1);
        assertThat(new Commands(directory).run("report", recording).quietOutput())
                .contains("GET /route</scr")
                .doesNotContain("\033");
    }

    @Test
    void aWindowCutsTheWaitsThatReachBeyondIt() throws Exception {
        Path recording = Stored.madeUp(directory);
        String[] window = {"--from", "-150ms", "--to", "-50ms"};

        assertThat(Folded.export(directory, recording, window)).hasSize(1).containsValue(100_000L);
        assertThat(Trace.export(directory, recording, window).named("X", "blocked in"))
                .singleElement()
                .matches(slice -> Trace.nanos(slice, "dur") == 100_000_000);
        JsonObject report = new Commands(directory)
                .json(Stream.concat(Stream.of("report", recording), Stream.of(window))
                        .toArray());
        assertThat(report.get("nanos").getAsLong()).isEqualTo(100_000_000);
        assertThat(report.get("stalls").toString())
                .isEqualTo("[{\"type\":\"kernel.Blocked\",\"count\":1,\"nanos\":100000000,\"omittedCount\":0}]");
    }

    @ParameterizedTest
    @ValueSource(strings = {"requests", "waits", "gc-pause", "stopped"})
    void aTraceIsWellFormed(String name) throws Exception {
        assertThat(Trace.export(directory, Stored.recording(name)).of("X")).isNotEmpty();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            bad.jfr --format collapsed --output out                 | 1 | Cannot read bad.jfr: it is not a recording
            good.jfr --format perfetto --output out --from 2h       | 1 | Cannot choose that time: the recording runs from
            good.jfr --format collapsed --output good.jfr           | 1 | Cannot write good.jfr: it is the recording
            good.jfr --format collapsed --output missing/out        | 1 | a directory that exists
            good.jfr --format svg --output out                      | 2 | collapsed
            """)
    void aRefusalNamesItsCauseAndLosesNothing(String arguments, int status, String message) throws Exception {
        Files.writeString(directory.resolve("bad.jfr"), "no recording");
        Files.writeString(directory.resolve("out"), "earlier");
        Stored.joined(directory.resolve("good.jfr"), "healthy");

        Child.Result result = new Commands(directory).run((Object[]) ("export " + arguments).split(" "));

        assertThat(result.err()).contains(message);
        assertThat(result.status()).isEqualTo(status);
        assertThat(directory.resolve("out")).hasContent("earlier");
        assertThat(directory.resolve("good.jfr")).hasBinaryContent(Stored.bytes("healthy"));
    }

    @Test
    void aFileThatIsReplacedStaysAsPrivateAsItWas() throws Exception {
        Path file = Files.createFile(
                directory.resolve("exported"),
                PosixFilePermissions.asFileAttribute(PosixFilePermissions.fromString("rw-------")));

        assertThat(Folded.export(directory, Stored.recording("slow-sync"))).isNotEmpty();
        assertThat(PosixFilePermissions.toString(Files.getPosixFilePermissions(file)))
                .isEqualTo("rw-------");
    }

    @Test
    void aWindowBetweenTwoJoinedRecordingsIsRefused() throws Exception {
        Path joined = Stored.repeated(directory.resolve("joined.jfr"), "healthy", 2);

        assertThat(new Commands(directory)
                        .run("report", joined, "--from", "30s", "--to", "40s")
                        .err())
                .contains("has nothing then");
    }
}
