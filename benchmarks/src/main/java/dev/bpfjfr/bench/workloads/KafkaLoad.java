package dev.bpfjfr.bench.workloads;

import java.util.Map;
import java.util.concurrent.Semaphore;
import org.apache.kafka.clients.producer.KafkaProducer;
import org.apache.kafka.clients.producer.ProducerRecord;
import org.apache.kafka.common.serialization.ByteArraySerializer;

/** Full load for a Kafka broker: small records, a few dozen of which are always in flight. Usage: {@code KafkaLoad ADDRESS}. */
public final class KafkaLoad {
    private static final int IN_FLIGHT = 64;
    private static final byte[] VALUE = new byte[100];

    private final Semaphore window = new Semaphore(IN_FLIGHT);
    private final Latencies latencies = new Latencies();
    private final KafkaProducer<byte[], byte[]> producer;

    private KafkaLoad(String address) {
        // With a linger, the broker would mostly be idle.
        Map<String, Object> settings =
                Map.of("bootstrap.servers", address, "linger.ms", 0, "enable.metrics.push", false);
        producer = new KafkaProducer<>(settings, new ByteArraySerializer(), new ByteArraySerializer());
    }

    public static void main(String[] arguments) throws Exception {
        Cue.turns(new KafkaLoad(arguments[0])::turn);
    }

    @SuppressWarnings("FutureReturnValueIgnored") // The callback gets the result.
    private Turn turn(long nanos) throws InterruptedException {
        for (long end = System.nanoTime() + nanos; System.nanoTime() - end < 0; ) {
            window.acquire();
            long start = System.nanoTime();
            producer.send(new ProducerRecord<>("orders", VALUE), (metadata, failure) -> {
                if (failure == null) {
                    latencies.completed(start);
                }
                window.release();
            });
        }
        producer.flush();
        return latencies.endTurn();
    }
}
