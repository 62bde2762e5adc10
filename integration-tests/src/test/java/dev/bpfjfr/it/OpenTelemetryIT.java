package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.Client;
import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Beside OpenTelemetry's agent, which instruments the same classes. */
class OpenTelemetryIT {
    private static final String[] OPENTELEMETRY = {
        "-javaagent:" + Built.PLAIN_SERVERS.resolve("lib/agents/opentelemetry-javaagent.jar"),
        "-Dotel.traces.exporter=none",
        "-Dotel.metrics.exporter=none",
        "-Dotel.logs.exporter=none"
    };

    @ParameterizedTest(name = "{0}, {1} first")
    @CsvSource({"TOMCAT_9, bpfjfr", "TOMCAT_11, OpenTelemetry", "JETTY_11, OpenTelemetry", "JETTY_12, bpfjfr"})
    void aRequestHasTheTraceIdOfItsSpan(PlainServer kind, String first, @TempDir Path directory) throws Exception {
        // The optimising compiler would only slow the start of OpenTelemetry's agent.
        Jvm jvm = new Jvm(kind.jdk(), directory).flags("-XX:TieredStopAtLevel=1");
        if (first.equals("bpfjfr")) {
            jvm.recording("").flags(OPENTELEMETRY);
        } else {
            jvm.flags(OPENTELEMETRY).recording("");
        }
        List<String> spans = new ArrayList<>();
        try (Service server = Service.start(jvm, kind.program())) {
            server.awaitHooks();
            try (Client client = server.connect()) {
                // With no traceparent, only the span can tell the id.
                for (int i = 0; i < 5; i++) {
                    spans.add(client.send("GET /span/17?millis=100", "").text("traceId"));
                }
            }
            assertThat(spans)
                    .as("OpenTelemetry's own work")
                    .doesNotHaveDuplicates()
                    .noneMatch(id -> id.matches("0+"));
            server.awaitCounted("GET /span/{id}", spans.size());
            server.stop();
        }

        Recorded recorded = jvm.recorded();
        assertThat(recorded.where(Requests.TYPE, "name", "GET /span/{id}"))
                .extracting(request -> request.getString("traceId"))
                .containsExactlyElementsOf(spans);
    }
}
