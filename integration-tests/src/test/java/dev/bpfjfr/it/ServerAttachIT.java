package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.servers.Answer;
import dev.bpfjfr.it.servers.Bytecodes;
import dev.bpfjfr.it.servers.PlainServer;
import dev.bpfjfr.it.servers.Requests;
import dev.bpfjfr.it.servers.Service;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jvm;
import java.nio.file.Path;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** {@code attach} to a server whose classes are loaded and in use. */
class ServerAttachIT {
    private static final String HOOKED =
            "(org\\.apache\\.(catalina|coyote|tomcat)|jakarta\\.servlet|java\\.util\\.concurrent)\\.[\\w.$]+";

    @Test
    void requestsAreFoundAndDetachingRestoresTheClasses(@TempDir Path directory) throws Exception {
        PlainServer tomcat = PlainServer.TOMCAT_11;
        Jvm jvm = new Jvm(tomcat.jdk(), directory).flags("-XX:+EnableDynamicAgentLoading", Bytecodes.FLAG);
        try (Service server = Service.start(jvm, tomcat.program())) {
            // Only classes that are loaded by now can be compared.
            useEveryPath(server);
            Bytecodes original = Bytecodes.read(server.pid(), HOOKED);

            List<Answer> answers;
            try (Child attach = Attach.start(directory, server.pid(), "file=recording.jfr")) {
                server.awaitHooks();
                answers = useEveryPath(server);
                server.awaitCounted("GET /async/{id}", 2);
                assertThat(Bytecodes.read(server.pid(), HOOKED).changedSince(original))
                        .anyMatch(method -> method.startsWith("org.apache."));
                assertThat(attach.interrupt().quietOutput()).endsWith("Detached.\n");
            }

            assertThat(Bytecodes.read(server.pid(), HOOKED).changedSince(original))
                    .isEmpty();
            useEveryPath(server);
            server.stop();

            Requests requests = new Requests(jvm.recorded());
            assertThat(answers)
                    .extracting(answer -> requests.event(answer).getString("name"))
                    .containsOnly("GET /orders/{id}", "GET /async/{id}");
            requests.assertFound(answers, answer -> answer.nanos("slept"), Requests.cause("sleep"));
        }
    }

    private static List<Answer> useEveryPath(Service server) throws Exception {
        return server.load(2, List.of("/orders/17?millis=200", "/async/17?millis=200"));
    }
}
