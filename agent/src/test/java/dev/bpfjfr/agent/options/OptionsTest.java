package dev.bpfjfr.agent.options;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.bpfjfr.collector.objects.MapSettings;
import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.util.Map;
import net.jqwik.api.Arbitraries;
import net.jqwik.api.Arbitrary;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.Provide;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class OptionsTest {
    @Test
    void defaultsWaitOnlyForWhatWasAskedFor() throws Exception {
        assertThat(Options.parse("").waitsForSetUp()).isFalse();
        assertThat(Options.parse("").file(12)).hasToString("bpfjfr-12.jfr");
        assertThat(Options.parse("load=a.o").waitsForSetUp()).isTrue();
        assertThat(Options.parse("method=a.B#c").waitsForSetUp()).isTrue();
        assertThat(Options.parse("load=a.o,wait=FALSE").waitsForSetUp()).isFalse();
        assertThat(Options.parse("strict=True,wait=off").waitsForSetUp()).isTrue();
    }

    @Test
    void aTriggerGivesFileAUseWithoutARecording() throws Exception {
        Options options = Options.parse("record=off,file=app-%p.jfr,trigger=1.5s");

        assertThat(options.trigger()).hasMillis(1500);
        assertThat(options.fileTemplate()).hasToString("app-%p.jfr");
        assertThat(Options.parse("").trigger()).isNull();
        assertThat(Options.parse("trigger=1s,trigger=off,requests=off,stalls=off")
                        .trigger())
                .isNull();
    }

    @Test
    void stackBelongsToTheLastProbeOrObject() throws Exception {
        Options options =
                Options.parse("probe=syscall:read,stack=OFF,load=a.o,method=a.B#c,stack=on,probe=syscall:write");

        assertThat(options.probes()).extracting(probe -> probe.stacks()).containsExactly(StackMode.OFF, StackMode.AUTO);
        assertThat(options.objects().get(0).stacks()).isEqualTo(StackMode.ON);
        assertThat(Options.parse("stalls=off,probe=syscall:read,stack=off").wantsStacks())
                .isFalse();
    }

    @Test
    void aThresholdBelongsToTheLastProbeOrMethod() throws Exception {
        Options options = Options.parse("stalls=500us,method=a.*#get*,threshold=2 ms,probe=syscall:read,threshold=1s");

        assertThat(options.stalls()).hasNanos(500_000);
        assertThat(options.methods().get(0).threshold()).hasMillis(2);
        assertThat(options.probes().get(0).threshold()).hasSeconds(1);
        assertThat(Options.parse("stalls=OFF").stalls()).isNull();
    }

    @ParameterizedTest
    @CsvSource(delimiter = '|', textBlock = """
            wait=on                    | 200 | 0
            stalls=on                  | 200 | 0
            stalls=10ms                | 0   | 0
            throttle=OFF               | 0   | 0
            throttle=on,stalls=1ms     | 200 | 200
            stalls=1ms,throttle=50 / s | 50  | 50
            throttle=6000/m            | 100 | 100
            """)
    void aThresholdTurnsOffOnlyTheDefaultThrottle(String text, int rate, int withJfrThreshold) throws Exception {
        assertThat(Options.parse(text).throttle().limit(false)).isEqualTo(rate);
        assertThat(Options.parse(text).throttle().limit(true)).isEqualTo(withJfrThreshold);
        assertThat(Options.parse(Options.parse(text).asText()).throttle())
                .isEqualTo(Options.parse(text).throttle());
    }

    @Test
    void commasDoNotSeparateInsideQuotesBracketsOrACountersSlashes() throws Exception {
        Options options = Options.parse(
                "load=\"/tmp/a, b=c/probe.o\",maps.m.event[0,3-4]=evt,counter.evt=cpu/event=0x3c,umask=0/u,load=/x/y.bpf.o");

        assertThat(options.objects())
                .extracting(object -> object.path() + " " + object.name())
                .containsExactly("/tmp/a, b=c/probe.o probe", "/x/y.bpf.o y");
        MapSettings.Keyed<CounterSpec> counter =
                options.objects().get(0).map("m").counters().get(0);
        assertThat(counter.keys()).containsExactly(new Range(0, 0), new Range(3, 4));
        assertThat(options.counters().resolve(counter.value()))
                .isEqualTo(
                        new CounterSpec("cpu/event=0x3c,umask=0/u", "cpu", Map.of("event", 0x3cL, "umask", 0L), "u"));
        assertThat(options.objects().get(1).maps()).isEmpty();
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            quoteCharacter = '`',
            value = {
                "laod=a.o | nearest valid option is load=",
                "load=a.o,maps.events.typ=e | nearest valid option is maps.events.type=",
                "load=a.o,vars.pid=1 | nearest valid option is var.pid=",
                "wait | it has no '='",
                "triger=1s | nearest valid option is trigger=",
                "trigger=500 | that is not a duration",
                "trigger=on | that is not a duration",
                "trigger=-1s | that is not a duration",
                "trigger=0ms | above zero",
                "trigger=1s,requests=off,stalls=off | nothing could set it off",
                "stalls=fast | 'stalls=fast'",
                "throttle=200 | like 200/s",
                "throttle=0/s | For no limit, write off",
                "throttle=200/s,wait=maybe | 'wait=maybe'",
                "stalls=off,idle=on | with stalls=off no wait is recorded",
                "method=com.acme.Api.handle | like com.acme.Api#handle",
                "method=a.B#c,scope=host | Use it after a probe=",
                "threshold=1ms | the last probe= or method=",
                "load=a,b.o | 'b.o': it has no '='",
                "stack=on | the last probe= or load=",
                "load=a.o,stack=all | auto, on, off",
                "load= | needs a value",
                "name=x | the last load= before it",
                "var.x=1,load=a.o | 'var.x=1'",
                "record=yes | auto, on, off",
                "record=off,file=x | record=off",
                "wait=on,load=\"a.o | 'load=\"a.o': its \" is never closed",
                "load=a.o,maps.m.event[0=cycles | its [ is never closed",
                "load=a.o,maps.m.event[4-3]=cycles | not a list of keys",
                "counter.c=cycles/period=1 | its / is never closed",
                "counter.c=cycles/period=x/ | 'x' is not a decimal"
            })
    void aMalformedOptionIsNamedWithItsRemedy(String text, String message) {
        assertThatThrownBy(() -> Options.parse(text))
                .isInstanceOf(OptionException.class)
                .hasMessageContaining(message);
    }

    @Provide
    Arbitrary<String> awkwardText() {
        return Arbitraries.strings().withChars(",=[]/\" .a-é\t").ofMaxLength(12);
    }

    @Property(seed = "20261225")
    void quotingCarriesAnyValue(@ForAll("awkwardText") String first, @ForAll("awkwardText") String second)
            throws Exception {
        Options options = Options.parse("load=a.o,var.x=" + quote(first) + ", var.y = " + quote(second) + " ");

        assertThat(options.objects().get(0).variables()).isEqualTo(Map.of("x", first, "y", second));
    }

    private static String quote(String value) {
        return '"' + value.replace("\"", "\"\"") + '"';
    }

    @Provide
    Arbitrary<String> fragments() {
        return Arbitraries.of(
                        "load=a.o,",
                        "maps.",
                        "var.",
                        "counter.",
                        "m.",
                        "event",
                        "type",
                        "file",
                        "wait",
                        "on",
                        "cycles",
                        ",",
                        "=",
                        "[",
                        "]",
                        "/",
                        "\"",
                        ".",
                        "-",
                        "0",
                        "\0",
                        " ",
                        "99999999999")
                .list()
                .ofMaxSize(14)
                .map(parts -> String.join("", parts));
    }

    @Property(seed = "20261225", tries = 20_000)
    void anyTextIsAcceptedOrRefusedWithAMessage(@ForAll("fragments") String text) {
        try {
            assertThat(Options.parse(text).objects()).hasSizeLessThanOrEqualTo(text.split("load=", -1).length - 1);
        } catch (OptionException e) {
            assertThat(e.getMessage()).startsWith("Bad option '").endsWith(".");
        }
    }

    @Test
    void probesAndObjectsHaveALimit() throws OptionException {
        String most = "probe=syscall:read,load=a.o,".repeat(64);

        assertThat(Options.parse(most).probes()).hasSize(64);
        assertThatThrownBy(() -> Options.parse(most + "load=b.o")).hasMessageContainingAll("b.o", "the limit is 128");
    }
}
