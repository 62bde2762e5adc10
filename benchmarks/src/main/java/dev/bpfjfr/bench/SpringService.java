package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.HttpLoad;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;

/** The tests' Spring Boot service, with its database in another process. */
final class SpringService implements AutoCloseable {
    private static final Path TARGET = Path.of("test-services/spring/target").toAbsolutePath();

    private final Run backends = Run.java(
            List.of("-cp", TARGET.resolve("classes") + ":" + Run.LIBRARIES.resolve("h2.jar")),
            "dev.bpfjfr.services.spring.Backends");
    private final String database = backends.await("database=");

    SpringService() throws IOException {}

    /** The server prints its port after {@code port=}. */
    Run start(Path jdk, List<String> flags, boolean virtualThreads) throws IOException {
        String classPath = Run.CLASSES + ":" + Run.LIBRARIES.resolve("async-profiler.jar") + ":"
                + TARGET.resolve("spring-service-boot.jar");
        return Run.switchable(
                jdk,
                Stream.concat(flags.stream(), Stream.of("-cp", classPath)).toList(),
                "org.springframework.boot.loader.launch.JarLauncher",
                "--database=" + database,
                "--peer=0",
                "--spring.threads.virtual.enabled=" + virtualThreads,
                // Spring Boot's own defaults, which the tests lower.
                "--server.tomcat.threads.max=200",
                "--spring.datasource.hikari.maximum-pool-size=10",
                "--server.tomcat.max-keep-alive-requests=-1",
                // A server rests while another takes its turns.
                "--server.tomcat.keep-alive-timeout=-1");
    }

    static Run startClient(Run server) throws IOException {
        return Run.workload(Run.CLIENT, HttpLoad.class, server.await("port="));
    }

    Load load(Run server, Run client) {
        return new Load(server, client, List.of(backends));
    }

    @Override
    public void close() {
        backends.close();
    }
}
