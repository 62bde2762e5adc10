package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** The option {@code requests=}. */
class RequestOptionsIT {
    @TempDir
    Path directory;

    @Tag("smoke")
    @Test
    void aShorterRequestIsOnlyCounted() throws Exception {
        PlainServer tomcat = PlainServer.TOMCAT_11;
        Jvm jvm = new Jvm(tomcat.jdk(), directory).agent("wait=on,requests=1s");
        Recorded recorded;
        try (Service server = Service.start(jvm, tomcat.program())) {
            // The threshold is so far above the short request that no noise carries it over.
            server.load(1, List.of("/short?millis=20", "/long?millis=1100"));
            recorded = server.awaitCounted("GET /long", 1);
        }

        assertThat(recorded.texts(Requests.TYPE, "name")).contains("GET /long").doesNotContain("GET /short");
        assertThat(Requests.counts(recorded)).containsAllEntriesOf(Map.of("GET /short", 1L, "GET /long", 1L));
    }

    @ParameterizedTest
    @EnumSource(names = {"TOMCAT_9", "JETTY_12", "JDK_17"})
    void offRecordsNothing(PlainServer kind) throws Exception {
        Jvm jvm = new Jvm(kind.jdk(), directory).recording("wait=on,requests=off");
        try (Service server = Service.start(jvm, kind.program())) {
            server.load(1, List.of("/orders/17?millis=100", "/async/17?millis=100"));
            server.stop();
        }
        Recorded recorded = jvm.recorded();

        assertThat(recorded.feature("stalls").getBoolean("active")).isTrue();
        assertThat(recorded.events(Requests.TYPE)).isEmpty();
        assertThat(recorded.events("kernel.RequestSummary")).isEmpty();
    }
}
