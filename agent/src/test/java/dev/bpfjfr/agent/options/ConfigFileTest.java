package dev.bpfjfr.agent.options;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import dev.bpfjfr.collector.probes.ProbeSettings;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.MethodSource;

class ConfigFileTest {
    private static final String PLAIN =
            "# Comment\nload=lib/a.o\nvar.name=a, b\nprobe=syscall:read\nthreshold=1.5 ms\nscope=host\nprobe=uprobe:lib/x.so:f\n";

    @TempDir
    Path directory;

    private Options parse(byte[] content) throws Exception {
        return Options.parse("config=" + Files.write(directory.resolve("a.conf"), content));
    }

    static Stream<byte[]> savings() {
        return Stream.of(
                PLAIN.getBytes(UTF_8),
                ("\ufeff" + PLAIN.replace("\n", "\r\n\r\n")).getBytes(UTF_8),
                PLAIN.replace("\n", "\r").strip().getBytes(UTF_8),
                PLAIN.replace("=", "\u00a0= \t").replace("\n", " \n  ").getBytes(UTF_8),
                PLAIN.replaceAll("=(.*)", "=\"$1\"").getBytes(UTF_8),
                PLAIN.replaceAll("=(.*)", " = '$1'").getBytes(UTF_8),
                PLAIN.replaceAll("=(.*)", "=“$1”").getBytes(UTF_8),
                PLAIN.replace("probe=sys", "PROBE=Sys")
                        .replace("var.", "Var.")
                        .replace("host", "HOST")
                        .replace("ms", "MS")
                        .getBytes(UTF_8),
                PLAIN.getBytes(StandardCharsets.UTF_16),
                ("\ufeff" + PLAIN).getBytes(StandardCharsets.UTF_16LE));
    }

    @ParameterizedTest
    @MethodSource("savings")
    void everyWayOfSavingMeansTheSame(byte[] content) throws Exception {
        Options options = parse(content);

        assertThat(options.objects().get(0).path()).isEqualTo(directory.resolve("lib/a.o"));
        assertThat(options.objects().get(0).variables()).isEqualTo(Map.of("name", "a, b"));
        assertThat(options.probes())
                .extracting(probe -> probe.spec().toString(), ProbeSettings::threshold, ProbeSettings::wholeHost)
                .containsExactly(
                        tuple("syscall:read", Duration.ofNanos(1_500_000), true),
                        tuple("uprobe:" + directory + "/lib/x.so:f", Duration.ZERO, false));
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "wait | it has no '='",
                "prob=syscall:read | nearest valid option is probe=",
                "load=a.o # mine | a comment needs a line of its own",
                "load=a.o,wait=on | one option on each line",
                "load=\"a.o | does not end with the quote",
                "probe=kprob:f | Did you mean kprobe",
                "probe=tracepoint:sched | write it as tracepoint:GROUP:NAME",
                "probe=uprobe:libc:read+1 | write it as uprobe:LIB:FUNCTION",
                "threshold=10 | Write it like 500us",
                "counters=a+b+c+d+e | at most 4",
                "config=a.conf | include each other"
            })
    void errorsGiveTheLine(String line, String message) {
        assertThatThrownBy(() -> parse(("probe=syscall:read\n\n" + line).getBytes(UTF_8)))
                .hasMessageContainingAll("a.conf, line 3", message);
    }
}
