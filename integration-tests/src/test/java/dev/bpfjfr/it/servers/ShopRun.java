package dev.bpfjfr.it.servers;

import static java.util.Collections.nCopies;

import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Explained;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;

/**
 * A run of the Spring Boot service under the agent with no options: on Tomcat's threads with JDK 17, and on virtual threads
 * with the newer JDK. Each answer says where its time went.
 *
 * @param answers by path
 * @param agentLines what the agent printed
 */
public record ShopRun(
        Map<String, List<Answer>> answers, Requests requests, String database, String peer, List<String> agentLines) {
    public static final String TEMPLATE = "GET /customers/{customer}/orders/{order}";

    /** A wait this long stands out from the noise of a busy machine. */
    public static final long LONG_NANOS = 150_000_000;

    private static final int SAMPLES = 5;

    public static ShopRun of(Jvm jvm, Jdk jdk, Path directory) throws Exception {
        try (Service backends = startBackends(directory);
                Service shop = startShop(jvm, jdk, backends)) {
            shop.awaitHooks();
            return new ShopRun(
                    plantDelays(shop, directory),
                    new Requests(shop.awaitCounted(TEMPLATE, 1)),
                    "127.0.0.1:" + backends.port("database"),
                    "127.0.0.1:" + backends.port("peer"),
                    shop.stopAndGetAgentLines());
        }
    }

    public static Service startBackends(Path directory) throws Exception {
        return Service.start(
                new Jvm(Jdk.V17, directory).flags("-XX:TieredStopAtLevel=1"),
                List.of(
                        "-Dloader.main=dev.bpfjfr.services.spring.Backends",
                        "-cp",
                        Built.SPRING_SERVICE.toString(),
                        "org.springframework.boot.loader.launch.PropertiesLauncher"));
    }

    public static Service startShop(Jvm jvm, Jdk jdk, Service backends) throws Exception {
        // The optimising compiler would compete with the requests for the whole of so short a life.
        return Service.start(
                jvm.flags("-XX:TieredStopAtLevel=1").agent(""),
                List.of(
                        "-jar",
                        Built.SPRING_SERVICE.toString(),
                        "--database=" + backends.port("database"),
                        "--peer=" + backends.port("peer"),
                        "--spring.threads.virtual.enabled=" + (jdk == Jdk.V25)));
    }

    private static Map<String, List<Answer>> plantDelays(Service shop, Path directory) throws Exception {
        Map<String, List<Answer>> answers = new HashMap<>();
        for (String path : List.of("/slow-query", "/quick-queries", "/compute", "/timeout", "/rest-client")) {
            answers.put(path, shop.load(1, nCopies(SAMPLES, path)));
        }
        answers.put("/empty-pool", contend(shop, "/empty-pool", 4, "pool"));
        answers.put("/synchronized", contend(shop, "/synchronized", 3, "lock"));
        answers.put("/reentrant-lock", contend(shop, "/reentrant-lock", 3, "lock"));
        answers.put("/join", contend(shop, "/join", 4, "queue"));
        answers.put("/future", contend(shop, "/future", 4, "queue"));
        try (Child neighbours = Neighbours.start(directory)) {
            neighbours.awaitLine("busy");
            answers.put("/neighbours", contend(shop, "/neighbours", 1, "runQueue"));
        }
        // Three times as many clients as Tomcat has threads. The last round sets the 99th percentile apart.
        answers.put("/crowd", shop.load(48, List.of("/crowd?millis=400", "/crowd?millis=400", "/crowd?millis=700")));
        answers.put("/customers", shop.load(1, List.of("/customers/alice/orders/17?millis=20")));
        return answers;
    }

    /** Keeps the requests that had to wait, and repeats the load until there are enough of them. */
    private static List<Answer> contend(Service shop, String path, int clients, String wait) throws Exception {
        List<Answer> waited = new ArrayList<>();
        Child.await(() -> {
            shop.load(clients, List.of(path)).stream()
                    .filter(answer -> answer.nanos(wait) >= LONG_NANOS)
                    .forEach(waited::add);
            return waited.size() >= SAMPLES;
        });
        return waited;
    }

    public static ToLongFunction<Answer> planted(String name) {
        return answer -> answer.nanos(name);
    }

    public static Predicate<Explained> socket(String address) {
        return part -> part.is("socket", address);
    }

    public static Predicate<Explained> in(String method) {
        return part -> part.stack().contains(method + ":");
    }

    public static Predicate<Explained> namingAThread() {
        return part -> part.text("thread") != null;
    }
}
