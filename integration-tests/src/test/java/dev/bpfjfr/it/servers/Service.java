package dev.bpfjfr.it.servers;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.io.IOException;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Callable;
import java.util.concurrent.CyclicBarrier;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.Future;
import java.util.concurrent.TimeUnit;

/** A running program of {@code test-services}. Closing it ends it. */
public final class Service implements AutoCloseable {
    private static final String WARM_UP = "/warm-up";
    private static final Duration PATIENCE = Duration.ofMinutes(2);

    private final Jvm jvm;
    private final Child process;
    private final Map<String, String> ports;

    private Service(Jvm jvm, Child process) throws Exception {
        this.jvm = jvm;
        this.process = process;
        ports = Answer.values(process.awaitLine("ready"));
    }

    /** Returns once it listens. */
    public static Service start(Jvm jvm, List<String> program) throws Exception {
        Child process = jvm.launch(program);
        try {
            return new Service(jvm, process);
        } catch (Exception | AssertionError e) {
            process.close();
            throw e;
        }
    }

    public long pid() {
        return process.pid();
    }

    public int port(String name) {
        return Integer.parseInt(ports.get(name));
    }

    public Client connect() {
        return new Client(port("port"));
    }

    public Answer get(String target) throws IOException {
        try (Client client = connect()) {
            return client.get(target);
        }
    }

    /** The clients start together, and each sends the targets one after the other. */
    public List<Answer> load(int clients, List<String> targets) throws Exception {
        CyclicBarrier connected = new CyclicBarrier(clients);
        Callable<List<Answer>> visit = () -> {
            try (Client client = connect()) {
                // Jetty's selector sees a connection only after a pooled thread has set it up.
                client.get(WARM_UP);
                connected.await(PATIENCE.toSeconds(), TimeUnit.SECONDS);
                List<Answer> answers = new ArrayList<>();
                for (String target : targets) {
                    answers.add(client.get(target));
                }
                return answers;
            }
        };
        ExecutorService threads = Executors.newFixedThreadPool(clients);
        try {
            List<Answer> answers = new ArrayList<>();
            for (Future<List<Answer>> each : threads.invokeAll(Collections.nCopies(clients, visit))) {
                answers.addAll(each.get());
            }
            assertThat(answers).allMatch(answer -> answer.status() == 200);
            return answers;
        } finally {
            threads.shutdownNow();
        }
    }

    /** Without {@code wait=on}, the hooks go in while the server already runs. */
    public void awaitHooks() throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        do {
            assertThat(Instant.now())
                    .as("waiting for the first request to be counted")
                    .isBefore(deadline);
            get(WARM_UP);
        } while (dump().events("kernel.RequestSummary").isEmpty());
    }

    /**
     * A server ends a request after its client has the answer, so a dump or an exit right after the answer can miss it.
     *
     * @return a dump in which that many requests of that name are counted
     */
    public Recorded awaitCounted(String name, int count) throws Exception {
        Instant deadline = Instant.now().plus(PATIENCE);
        while (true) {
            Recorded recorded = dump();
            Map<String, Long> counts = Requests.counts(recorded);
            if (counts.getOrDefault(name, 0L) >= count) {
                return recorded;
            }
            assertThat(Instant.now())
                    .as("waiting for %d of %s in %s", count, name, counts)
                    .isBefore(deadline);
        }
    }

    private Recorded dump() throws Exception {
        return jvm.dump(process);
    }

    /** Lets it exit, and expects no complaint from the agent. The servers' own logs go to standard error too. */
    public void stop() throws Exception {
        assertThat(stopAndGetAgentLines()).isEmpty();
    }

    public List<String> stopAndGetAgentLines() throws Exception {
        Child.Result result = process.finish();
        assertThat(result.status()).as(result.err()).isZero();
        assertThat(result.err() + result.out()).doesNotContain("\tat ");
        return (result.err() + result.out())
                .lines()
                .filter(line -> line.contains("bpfjfr:"))
                .toList();
    }

    @Override
    public void close() {
        process.close();
    }
}
