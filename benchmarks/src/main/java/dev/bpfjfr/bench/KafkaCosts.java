package dev.bpfjfr.bench;

import dev.bpfjfr.bench.workloads.KafkaLoad;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.apache.kafka.common.Uuid;
import org.apache.kafka.common.utils.Utils;

/** What the defaults cost a Kafka broker. */
final class KafkaCosts {
    private static final int PAIRS_PER_REPEAT = 20;

    private static final String SETTINGS = """
            process.roles=broker,controller
            node.id=1
            listeners=PLAINTEXT://%s,CONTROLLER://%s
            controller.listener.names=CONTROLLER
            controller.quorum.voters=1@%2$s
            log.dirs=%s
            offsets.topic.replication.factor=1
            log.segment.bytes=100000000
            log.retention.bytes=100000000
            log.retention.check.interval.ms=10000
            log.segment.delete.delay.ms=0
            """;

    private KafkaCosts() {}

    static void kafka(int repeats) throws Exception {
        System.out.println("\nA Kafka broker at full load: CPU for a record");
        Path logs = Files.createTempDirectory(Run.SCRATCH, "kafka");
        String address = freeAddress();
        Path settings = Files.writeString(
                Run.SCRATCH.resolve("kafka.properties"), SETTINGS.formatted(address, freeAddress(), logs));
        try (Run format =
                Run.java(List.of(), "kafka.tools.StorageTool", "format", "-t", Uuid.randomUuid(), "-c", settings)) {
            format.toEnd();
        }
        List<String> flags = List.of(Run.recordingAgent(""), "-Xms1g", "-Xmx1g", "-XX:+AlwaysPreTouch");
        try (Run broker = Run.switchable(Run.JDK, flags, "kafka.Kafka", settings);
                Run producer = Run.workload(List.of(), KafkaLoad.class, address)) {
            Load load = new Load(broker, producer, List.of());
            producer.turn(Duration.ofSeconds(2));
            Pairs.warmUp(load, Switch.agent(List.of(broker)), Duration.ofSeconds(20));
            Pairs.measureAgent(PAIRS_PER_REPEAT * repeats, load).judge("% more than with the agent off", 1);
        } finally {
            Utils.delete(logs.toFile());
        }
    }

    private static String freeAddress() throws IOException {
        try (ServerSocket socket = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            return socket.getInetAddress().getHostAddress() + ":" + socket.getLocalPort();
        }
    }
}
