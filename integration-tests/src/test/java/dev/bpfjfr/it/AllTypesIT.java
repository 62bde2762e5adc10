package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.within;

import dev.bpfjfr.it.apps.Marks;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.math.BigInteger;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;
import jdk.jfr.consumer.RecordedEvent;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.flightrecorder.JfrAttributes;

/** A user's struct, from the kernel to the recording. */
class AllTypesIT {
    private static final int THREADS = 4;
    private static final int EACH = 25_000;

    @TempDir
    Path directory;

    @ParameterizedTest
    @CsvSource({"V17, agent", "V25, agent", "V17, attach"})
    void everyCallGivesOneEventOnItsThreadWithTheValuesOfC(Jdk jdk, String way) throws Exception {
        // With TSC ticks, JMC 9.1 rounds the ends of events to 256 ns, and miscounts those that overlap and then tie.
        Recorded recorded =
                recordAndCheck(new Jvm(jdk, directory).withNanosecondTicks().by(way));

        assertThat(threadsInJmc(recorded))
                .containsOnlyKeys("marker-0", "marker-1", "marker-2", "marker-3")
                .allSatisfy((name, count) -> assertThat(count).isEqualTo(EACH));
    }

    @Test
    void theSameHoldsOnTheHostsDefaultClock() throws Exception {
        recordAndCheck(new Jvm(Jdk.V17, directory), "bpf.all_types.events");
    }

    private static Recorded recordAndCheck(Jvm jvm, String... tiedTypes) throws Exception {
        jvm.recording(Built.load("all_types"));
        long pid;
        try (Child app = jvm.start("pause", "threads:" + THREADS + ":" + EACH);
                Marks outsider = new Marks()) {
            pid = app.pid();
            app.awaitLine("paused");
            outsider.mark(THREADS * EACH);
            app.finish().quietOutput();
        }
        Recorded recorded = jvm.recorded(tiedTypes);

        List<RecordedEvent> events = recorded.events("bpf.all_types.events");
        assertThat(events.stream()
                        .mapToLong(event -> event.getLong("whole"))
                        .sorted()
                        .toArray())
                .isEqualTo(LongStream.range(0, THREADS * EACH).toArray());
        for (RecordedEvent event : events) {
            long n = event.getLong("whole");
            Map<String, Object> actual = new HashMap<>();
            event.getFields().forEach(field -> actual.put(field.getName(), event.getValue(field.getName())));
            actual.keySet().removeAll(List.of("startTime", "duration", "eventThread", "stackTrace", "start_ns"));
            assertThat(actual).isEqualTo(expected(n, event.getThread().getOSThreadId(), pid));
            assertThat(Recorded.threadName(event)).isEqualTo("marker-" + n / EACH);
            assertThat(event.getDuration().toNanos()).isCloseTo(n + 1, within(2 + n / 100));
        }
        assertThat(recorded.events("bpf.DataLoss")).isEmpty();
        return recorded;
    }

    private static Map<String, Object> expected(long n, long tid, long pid) {
        Map<String, Object> values = new HashMap<>();
        String point = "{\"x\":-2,\"y\":" + (n & 255) + ",\"tag\":\"\\\"\"}";
        values.putAll(Map.of("osThreadId", (int) tid, "osThreadName", "marker-" + n / EACH, "processId", (int) pid));
        values.putAll(Map.of("whole", n, "tid", tid, "duration_ns", n + 1, "flag", n % 2 == 1));
        values.put("bytes", "[" + (n & 255) + "," + (n >> 8 & 255) + "," + (n >> 16) + ",0]");
        values.putAll(
                Map.of("s8", (int) (byte) n, "u8", (int) n & 255, "s16", (int) (short) -n, "u16", (int) n & 0xffff));
        values.putAll(Map.of("s32", (int) -n, "u32", ~n & 0xffffffffL, "s64", -n * 1000000007, "u64", ~n));
        values.put("pointer", 0xffff800000000000L + n);
        values.put(
                "u128",
                BigInteger.valueOf(n).shiftLeft(64).add(BigInteger.valueOf(7)).toString());
        values.putAll(Map.of("a", (int) n & 1, "b", (int) n >> 1 & 3, "c", -3, "wide", n << 20));
        values.putAll(Map.of("small", n % 2 == 1 ? "LITTLE" : "TINY", "sign", n % 2 == 1 ? "BELOW" : "ABOVE"));
        values.putAll(Map.of("unlisted", Long.toString(-n - 4), "text", "hi", "full", (char) ('a' + (n & 15)) + "ull"));
        values.put("list", "[" + n + "," + -n + ",3]");
        values.putAll(
                Map.of("nested_at_x", -2, "nested_at_y", (int) n & 255, "nested_at_tag", "\"", "nested_big", n << 33));
        values.put("points", "[{\"x\":1,\"y\":2,\"tag\":\"p\"}," + point + "]");
        values.putAll(Map.of("new_", (int) n, "duration_", 9));
        return values;
    }

    private static Map<String, Integer> threadsInJmc(Recorded recorded) {
        Map<String, Integer> counts = new HashMap<>();
        for (IItemIterable items : recorded.jmc().apply(ItemFilters.type("bpf.all_types.events"))) {
            for (IItem item : items) {
                counts.merge(
                        JfrAttributes.EVENT_THREAD
                                .getAccessor(items.getType())
                                .getMember(item)
                                .getThreadName(),
                        1,
                        Integer::sum);
            }
        }
        return counts;
    }

    @ParameterizedTest
    @EnumSource
    void namesThatJavaForbidsAreMadeLegal(Jdk jdk) throws Exception {
        Files.copy(Built.object("all_types"), directory.resolve("9-my.probe.o"));

        Recorded recorded = new Jvm(jdk, directory)
                .recording("load=9-my.probe.o,var.target_pid=%p,load=9-my.probe.o,name=class,var.target_pid=%p")
                .record("mark:5");

        assertThat(recorded.numbers("bpf._9_my.events", "new_")).containsExactly(5L);
        assertThat(recorded.numbers("bpf.class_.events", "new_")).containsExactly(5L);
        for (Jdk reader : Jdk.values()) {
            assertThat(Child.run(
                                    directory,
                                    reader.tool("jfr"),
                                    "print",
                                    "--events",
                                    "bpf._9_my.events",
                                    recorded.file())
                            .quietOutput())
                    .contains("new_ = 5", "u32 = 4294967290", "eventThread = \"main\"");
        }
    }
}
