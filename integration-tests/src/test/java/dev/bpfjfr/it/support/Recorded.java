package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.io.IOException;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** A recording that every reader has accepted: the JDK's API, JMC core, and the {@code jfr} tool of each JDK. */
public record Recorded(Path file, List<RecordedEvent> all, IItemCollection jmc) {
    /** Forking the tools is most of the cost of reading, so they run only on a recording with a new set of types. */
    private static final Set<String> SEEN_BY_TOOLS = ConcurrentHashMap.newKeySet();

    /** @param tiedTypes those that JMC may miscount, by as much as "Counts of overlapping events" in docs/jmc.md says */
    public static Recorded read(Path file, String... tiedTypes) throws Exception {
        Recorded recorded =
                new Recorded(file, RecordingFile.readAllEvents(file), JfrLoaderToolkit.loadEvents(file.toFile()));
        Map<String, Long> inJmc = new HashMap<>(recorded.countsInJmc());
        Map<String, Long> counts = new HashMap<>(recorded.counts());
        for (String type : tiedTypes) {
            assertThat(inJmc.remove(type)).as("%s in JMC", type).isCloseTo(counts.remove(type), withinPercentage(2));
        }
        assertThat(inJmc).as("events in JMC").isEqualTo(counts);
        assertThat(recorded.counts()).containsKey("bpf.Feature");
        if (SEEN_BY_TOOLS.addAll(recorded.schemas())) {
            try (Child older = print(Jdk.V17, file);
                    Child newer = print(Jdk.V25, file)) {
                assertThat(older.finish().quietOutput()).contains("bpf.Feature {");
                assertThat(newer.finish().quietOutput()).contains("bpf.Feature {");
            }
        }
        return recorded;
    }

    private static Child print(Jdk jdk, Path file) throws IOException {
        return new Child(
                Built.TEST_CLASSES.getParent(),
                List.of(
                        jdk.tool("jfr"),
                        "-J-XX:TieredStopAtLevel=1",
                        "print",
                        "--events",
                        "bpf.Feature",
                        file.toString()));
    }

    /** Each of our types with its fields, and the JVM that wrote it. */
    private List<String> schemas() throws IOException {
        List<String> writer =
                texts("jdk.JVMInformation", "jvmVersion").stream().distinct().toList();
        try (RecordingFile recording = new RecordingFile(file)) {
            return recording.readEventTypes().stream()
                    .filter(type -> isOurs(type.getName()))
                    .map(type -> writer
                            + type.getName()
                            + type.getFields().stream()
                                    .map(field -> field.getTypeName() + field.getName())
                                    .toList())
                    .toList();
        }
    }

    private static boolean isOurs(String type) {
        return type.startsWith("bpf.") || type.startsWith("kernel.");
    }

    private Map<String, Long> counts() {
        return all.stream()
                .map(event -> event.getEventType().getName())
                .filter(Recorded::isOurs)
                .collect(Collectors.groupingBy(type -> type, Collectors.counting()));
    }

    private Map<String, Long> countsInJmc() {
        return jmc.stream()
                .filter(items -> items.hasItems() && isOurs(items.getType().getIdentifier()))
                .collect(Collectors.groupingBy(
                        items -> items.getType().getIdentifier(), Collectors.summingLong(IItemIterable::getItemCount)));
    }

    /** In order of time. */
    public List<RecordedEvent> events(String type) {
        return all.stream()
                .filter(event -> event.getEventType().getName().equals(type))
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .toList();
    }

    public List<RecordedEvent> where(String type, String field, Object value) {
        return events(type).stream()
                .filter(event -> Objects.equals(event.getValue(field), value))
                .toList();
    }

    public List<RecordedEvent> on(String thread, String type) {
        return events(type).stream()
                .filter(event -> thread.equals(threadName(event)))
                .toList();
    }

    public RecordedEvent only(String type, String field, Object value) {
        List<RecordedEvent> found = where(type, field, value);
        assertThat(found).as("%s with %s = %s", type, field, value).hasSize(1);
        return found.get(0);
    }

    public List<Long> numbers(String type, String field) {
        return events(type).stream().map(event -> event.getLong(field)).toList();
    }

    public List<String> texts(String type, String field) {
        return events(type).stream().map(event -> event.getString(field)).toList();
    }

    /** How many records {@code bpf.DataLoss} says that a source dropped. Each of its events must have a count. */
    public long lost(String source) {
        return where("bpf.DataLoss", "source", source).stream()
                .mapToLong(loss -> loss.getLong("count"))
                .peek(count -> assertThat(count).isPositive())
                .sum();
    }

    /** The last status of a feature. */
    public RecordedEvent feature(String name) {
        List<RecordedEvent> statuses = where("bpf.Feature", "feature", name);
        assertThat(statuses).as("feature " + name).isNotEmpty();
        return statuses.get(statuses.size() - 1);
    }

    public static String threadName(RecordedEvent event) {
        RecordedThread thread = event.getThread();
        return thread == null ? null : Objects.requireNonNullElse(thread.getJavaName(), thread.getOSName());
    }
}
