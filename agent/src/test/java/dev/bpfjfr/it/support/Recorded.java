package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Collectors;
import jdk.jfr.consumer.RecordedEvent;
import jdk.jfr.consumer.RecordedThread;
import jdk.jfr.consumer.RecordingFile;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.flightrecorder.JfrLoaderToolkit;

/** A recording that every reader has accepted: the JDK's API, JMC core, and the {@code jfr} tool of each JDK. */
public record Recorded(Path file, List<RecordedEvent> all, IItemCollection jmc) {
    public static Recorded read(Path file) throws Exception {
        List<Child> tools = new ArrayList<>();
        try {
            for (Jdk jdk : Jdk.values()) {
                tools.add(new Child(
                        file.getParent(),
                        List.of(
                                jdk.tool("jfr"),
                                "-J-XX:TieredStopAtLevel=1",
                                "print",
                                "--events",
                                "bpf.Feature",
                                file.toString())));
            }
            Recorded recorded =
                    new Recorded(file, RecordingFile.readAllEvents(file), JfrLoaderToolkit.loadEvents(file.toFile()));
            for (Child tool : tools) {
                assertThat(tool.finish().quietOutput()).contains("bpf.Feature {");
            }
            assertThat(recorded.countsInJmc()).as("events in JMC").isEqualTo(recorded.counts());
            return recorded;
        } finally {
            tools.forEach(Child::close);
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

    /** The latest word on a feature. */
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
