package dev.bpfjfr.analysis.page;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.PrioritySample;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Samples;
import dev.bpfjfr.analysis.profile.WaitStacks;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The flame graph's data: for the waits and for each kind of sample, stacks by endpoint and time. Where there are more than a page
 * can carry, a weighted sample stands for them.
 */
final class FlameGraphData {
    private static final int BUCKETS = 200;
    private static final int MOST_CELLS = 12_000;
    private static final int MOST_PROFILES = 12;
    private static final String WAITS = "Waits";

    private record Text(@Nullable String text) implements Supplier<String> {
        @Override
        public String get() {
            return Objects.toString(text, "");
        }
    }

    private record Key(
            String profile,
            int endpoint,
            int bucket,
            @Nullable CauseId cause,
            List<String> labels,
            Supplier<String> java,
            @Nullable String kernel) {}

    private record Cell(
            int bucket, @Nullable CauseId cause, List<String> labels, List<String> java, List<String> kernel) {}

    /** Each endpoint has a sample of its own, so that a rare one is not crowded out. -1 stands for the time outside them. */
    private record Profile(boolean isTime, Map<Integer, PrioritySample<Cell>> byEndpoint) {}

    private final Clock clock;
    private final Frames frames;
    private final Map<String, Integer> endpoints = new HashMap<>();
    private final Map<String, Profile> profiles = new LinkedHashMap<>();
    private final Map<Key, Long> inSegment = new LinkedHashMap<>();

    FlameGraphData(Clock clock, Frames frames, List<String> names) {
        this.clock = clock;
        this.frames = frames;
        names.forEach(name -> endpoints.put(name, endpoints.size()));
        profiles.put(WAITS, new Profile(true, new TreeMap<>()));
    }

    void addWaits(RecordingModel model, Explainer explainer) {
        WaitStacks.of(model, explainer, wait -> {
            Interval time = wait.time().clippedTo(clock.span());
            int first = clock.bucket(time.start(), BUCKETS);
            int last = clock.bucket(time.end(), BUCKETS);
            for (int bucket = first; bucket <= last; bucket++) {
                Interval part = new Interval.Span(clock.startOf(bucket, BUCKETS), clock.startOf(bucket + 1, BUCKETS));
                double share = first == last ? 1 : (double) Math.max(0, part.overlap(time)) / Math.max(1, time.nanos());
                inSegment.merge(
                        new Key(
                                WAITS,
                                indexOf(wait.request()),
                                bucket,
                                wait.cause(),
                                wait.labels(),
                                new Text(wait.javaStack()),
                                wait.kernelStack()),
                        (long) (share * wait.nanos()),
                        Long::sum);
            }
        });
    }

    /** Takes JFR's samples of Java code, and the events of probes, counters and users' objects. */
    EventSink samples(RecordingModel model) {
        return type -> {
            if (type.equals(Samples.EXECUTION)) {
                return event -> addSample("CPU samples", event, event.deferredStack(), null, model);
            }
            return !type.startsWith("bpf.")
                    ? EventSink.IGNORE
                    : event -> {
                        if (event.fieldNames().contains(CommonFields.JAVA_STACK.name())) {
                            boolean isNamed =
                                    type.equals(ProbeEvents.PROBE.name()) || type.equals(ProbeEvents.CALL.name());
                            addSample(
                                    isNamed ? String.valueOf(event.text(ProbeEvents.PROBE_NAME)) : type,
                                    event,
                                    new Text(event.text(CommonFields.JAVA_STACK)),
                                    event.text(CommonFields.KERNEL_STACK),
                                    model);
                        }
                    };
        };
    }

    private void addSample(
            String name, Event event, @Nullable Supplier<String> java, @Nullable String kernel, RecordingModel model) {
        RecordedThread thread = event.thread();
        if (java == null || (thread != null && thread.belongsToAgent())) {
            return;
        }
        boolean isTime = event.type().equals(ProbeEvents.CALL.name());
        // A pattern can name hundreds of probes. Those that find no room share a profile.
        boolean hasRoom = profiles.size() < MOST_PROFILES
                || profiles.containsKey(name)
                || event.type().equals(Samples.EXECUTION);
        String profile = hasRoom ? name : isTime ? "Other calls" : "Other probes";
        profiles.computeIfAbsent(profile, first -> new Profile(isTime, new TreeMap<>()));
        int endpoint = indexOf(thread == null ? null : model.requests().nameAt(thread, event.middle()));
        // Without a Java stack, the thread says most. Those of a pool are one.
        String pool = thread != null && java.equals(new Text(null)) ? thread.poolName() : null;
        List<String> labels =
                Stream.of(hasRoom ? null : name, pool).filter(Objects::nonNull).toList();
        // A count is in thousandths, as a time is in thousandths of the page's unit.
        inSegment.merge(
                new Key(profile, endpoint, clock.bucket(event.middle(), BUCKETS), null, labels, java, kernel),
                isTime ? event.duration() : 1000,
                Long::sum);
    }

    private int indexOf(@Nullable String request) {
        return request == null ? -1 : endpoints.getOrDefault(request.replace(RequestEvents.IN_PROGRESS_MARK, ""), -1);
    }

    void endSegment() {
        inSegment.forEach((key, weight) -> requireNonNull(profiles.get(key.profile))
                .byEndpoint
                .computeIfAbsent(key.endpoint, first -> new PrioritySample<>(size(key.profile, key.endpoint, 1)))
                .offer(
                        weight,
                        () -> new Cell(
                                key.bucket, key.cause, key.labels, frames.of(key.java.get()), frames.of(key.kernel))));
        inSegment.clear();
    }

    private int size(String profile, int endpoint, double share) {
        double cells = share * MOST_CELLS / (profile.equals(WAITS) ? 1 : 4) / (endpoints.isEmpty() ? 1 : 2);
        return (int) Math.ceil(endpoint < 0 ? cells : cells / Math.max(1, endpoints.size() / 2));
    }

    /** A cell is {@code [endpoint, bucket, weight, cause, labels, Java stack, kernel stack]}. */
    void write(JsonWriter out, Tables tables, double share) throws IOException {
        out.beginObject().name("buckets").value(BUCKETS);
        Json.writeObjects(out.name("profiles"), profiles.entrySet(), (json, profile) -> {
            boolean isComplete = true;
            json.name("name")
                    .value(tables.text(profile.getKey()))
                    .name("isTime")
                    .value(profile.getValue().isTime)
                    .name("cells")
                    .beginArray();
            for (Map.Entry<Integer, PrioritySample<Cell>> endpoint :
                    profile.getValue().byEndpoint.entrySet()) {
                int size = size(profile.getKey(), endpoint.getKey(), share);
                isComplete &= endpoint.getValue().isComplete(size);
                for (PrioritySample.Kept<Cell> kept : endpoint.getValue().take(size)) {
                    Cell cell = kept.value();
                    json.beginArray()
                            .value(endpoint.getKey())
                            .value(cell.bucket)
                            .value(Math.round(kept.weight() / 1000.0));
                    json.value(tables.text(cell.cause == null ? null : cell.cause.id()))
                            .value(tables.stack(cell.labels));
                    json.value(tables.stack(cell.java))
                            .value(tables.stack(cell.kernel))
                            .endArray();
                }
            }
            json.endArray().name("isComplete").value(isComplete);
        });
        out.endObject();
    }
}
