package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.HandedOver;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.it.support.Verdicts;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.regex.Pattern;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Finding requests costs the application nothing that it need not. */
class RequestHarmIT {
    @TempDir
    Path directory;

    private Jvm server(Jdk jdk, String options) {
        return new Jvm(jdk, directory).main(HandedOver.class).recording("wait=on,programs=off," + options);
    }

    /** The interpreter makes it exact, since no compiler removes an allocation halfway through. */
    private long allocated(Jdk jdk, String requests) throws Exception {
        String output = server(jdk, "requests=" + requests)
                .flags("-Xint")
                .run("allocation")
                .quietOutput();
        return Long.parseLong(output.replaceFirst("(?s).*allocated ", "").strip());
    }

    @ParameterizedTest
    @EnumSource
    void aRequestUnderTheThresholdAllocatesNothing(Jdk jdk) throws Exception {
        long without = allocated(jdk, "off");

        assertThat(allocated(jdk, "10s")).isEqualTo(without);
        assertThat(allocated(jdk, "0")).as("for a request that gets an event").isGreaterThan(without);
        assertThat(new Jvm(jdk, directory).recorded().where("kernel.Request", "name", "GET /allocation/{id}"))
                .as("all on one connection")
                .hasSize(HandedOver.ALLOCATION_ROUNDS);
    }

    @Test
    void underOverloadTheLongestAreKeptAndAllAreCounted() throws Exception {
        Recorded recorded = server(Jdk.V17, "throttle=20/s").record("storm");
        List<RecordedEvent> summaries = recorded.where("kernel.RequestSummary", "name", "GET /nap");

        assertThat(Stalled.total(summaries, "count")).isEqualTo(HandedOver.STORM_CLIENTS * HandedOver.STORM_ROUNDS);
        assertThat(recorded.where("kernel.Request", "name", "GET /nap"))
                .hasSizeBetween(19, (int) (20 * (Stalled.nanos(summaries) / 1_000_000_000 + 2)));
        assertThat(recorded.where("kernel.Request", "name", "GET /slowest")).hasSize(1);
    }

    @Test
    void aRequestThatFindsAThreadAtOnceIsNotCalledQueued() throws Exception {
        Recorded recorded =
                server(Jdk.V17, "requests=on").record("nap", "nap", "nap", "nap", "nap", "nap", "nap", "nap");

        // A busy machine can delay a thread's start by some 10 ms, which is a notice.
        assertThat(Verdicts.of(directory, recorded.file()).text("QueuedRequests"))
                .matches("(OK|INFO) .*");
    }

    @Test
    void withNoServerNoClassIsHooked() throws Exception {
        String logging = "-Xlog:class+load,redefine+class+load";
        Pattern hooking = Pattern.compile(
                "HookWriter |libraries\\.JdkExecutors |redefined name=java\\.util\\.concurrent\\.|redefined name=java.lang.VirtualThread");

        assertThat(server(Jdk.V25, "requests=on").flags(logging).run("last").quietOutput())
                .containsPattern(hooking);
        assertThat(new Jvm(Jdk.V25, directory)
                        .recording("wait=on")
                        .flags(logging)
                        .run("hello")
                        .quietOutput())
                .doesNotContainPattern(hooking);
    }

    @Test
    void anUnknownVersionIsLeftAloneWithOneMessage() throws Exception {
        Path source = Files.writeString(directory.resolve("Connector.java"), """
                package org.apache.catalina.connector;
                public class Connector {
                    public static void main(String[] none) {
                        System.out.println(new CoyoteAdapter().service());
                    }
                }
                class CoyoteAdapter {
                    String service() {
                        return "served";
                    }
                }
                """);
        Jvm jvm = new Jvm(Jdk.V17, directory).recording("wait=on,programs=off").flags("-Xlog:redefine+class+load");
        try (Child app = jvm.launch(List.of(source.toString()))) {
            Child.Result result = app.finish();

            assertThat(result.out()).contains("served").doesNotContain("name=org.apache", "name=java.util.concurrent");
            assertThat(result.err().lines())
                    .singleElement()
                    .asString()
                    .startsWith("bpfjfr: Cannot follow Tomcat: this version lacks ");
        }
        assertThat(jvm.recorded().feature("requests").getBoolean("active")).isFalse();
    }
}
