package dev.bpfjfr.analysis.export;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.EventSource;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.Step;
import dev.bpfjfr.analysis.explain.Wakers;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.InnermostFrames;
import dev.bpfjfr.analysis.model.ListedWaits;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.Requests;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.io.IOException;
import java.io.Writer;
import java.math.BigDecimal;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * A trace in the JSON format that Perfetto and Chrome open. Each thread has a track, on which its waits lie inside its requests.
 * An arrow leads from each waker to the end of the wait that it ended.
 */
public final class PerfettoTrace implements Export {
    private static final int PROCESS = 1;

    /** A Java thread has its Java id. Those of the VM count down from here. */
    private static final int LAST_THREAD_ID = Integer.MAX_VALUE;

    private final JsonWriter out;
    private final EventSource source;
    private final long origin;
    private final Map<RecordedThread, Integer> vmThreads = new HashMap<>();
    private final Set<RecordedThread> named = new HashSet<>();
    private final Map<Activity, String> descriptions = new HashMap<>();
    private final InnermostFrames frames = new InnermostFrames();
    private long nextId;
    private boolean isEmpty = true;

    /** @param name of the recording */
    public PerfettoTrace(Writer writer, EventSource source, Coverage coverage, String name) throws IOException {
        this.source = source;
        origin = coverage.start();
        out = new JsonWriter(writer);
        out.setSerializeNulls(false);
        out.beginObject().name("displayTimeUnit").value("ms").name("otherData").beginObject();
        out.name("startTime").value(Instant.ofEpochSecond(0, origin).toString()).endObject();
        out.name("traceEvents").beginArray();
        begin("M", "process_name", 0)
                .name("args")
                .beginObject()
                .name("name")
                .value(name)
                .endObject()
                .endObject();
    }

    @Override
    public void add(RecordingModel model) throws IOException, RecordingException {
        Interval time = model.segment().owned().clippedTo(model.coverage());
        Explainer explainer = new Explainer(model);
        for (RecordedThread thread : model.allThreads()) {
            if (!thread.belongsToAgent()) {
                addThread(model, explainer, thread, time);
            }
        }
        for (Pauses.Pause pause : model.pauses().all()) {
            if (model.owns(pause)) {
                addAsync(
                        "pause",
                        "Pauses",
                        pause.clippedTo(model.coverage()),
                        Map.of("what", describe(pause.activity())));
            }
        }
        List<Request> requests = new ArrayList<>();
        source.read(
                time,
                type -> !Requests.isRequestType(type)
                        ? EventSink.IGNORE
                        : event -> {
                            if (model.owns(event) && Request.isOne(event)) {
                                requests.add(Request.of(event));
                            }
                        });
        for (Request request : requests) {
            Map<String, @Nullable String> details = new LinkedHashMap<>();
            details.put("thread", request.thread().name());
            details.put("status", Objects.toString(request.status(), null));
            details.put("traceId", request.traceId());
            addAsync("request", request.name(), request.clippedTo(model.coverage()), details);
        }
        named.clear();
        descriptions.clear();
        frames.clear();
    }

    private void addThread(RecordingModel model, Explainer explainer, RecordedThread thread, Interval time)
            throws IOException {
        // Slices of one track must nest, so the spans are kept apart, and each wait is cut at their edges.
        IntervalSet between = new IntervalSet(time);
        List<Step> steps = explainer.stepsOf(thread, time);
        IntervalIndex<Step> index = new IntervalIndex<>(steps);
        List<Requests.Named> spans = new ArrayList<>(model.requests().spans().getOrDefault(thread, List.of()));
        spans.sort(Comparator.comparingLong(span -> -span.nanos()));
        for (Requests.Named span : spans) {
            for (Interval part : between.take(span)) {
                slice(thread, "span", span.name(), part).endObject();
                addSteps(index, part);
            }
        }
        for (Interval part : between.within(time)) {
            addSteps(index, part);
        }
        List<ListedWaits.Listed> listed = model.listedWaits().during(thread, time);
        for (ListedWaits.Listed wait : listed) {
            if (wait.waker() != null && !wait.kind().cause().equals(CauseId.CARRIER) && time.contains(wait.end())) {
                addArrow(wait.waker(), thread, wait.end());
            }
        }
        // Without the kernel's list, the JVM names some wakers.
        Wakers wakers = new Wakers(model);
        for (ThreadIntervals.Wait wait :
                listed.isEmpty() ? model.threads().waits(thread, time) : List.<ThreadIntervals.Wait>of()) {
            RecordedThread waker = time.contains(wait.end()) ? wakers.lastOf(thread, wait) : null;
            if (waker != null) {
                addArrow(waker, thread, wait.end());
            }
        }
    }

    private void addSteps(IntervalIndex<Step> steps, Interval time) throws IOException {
        for (Step step : steps.during(time)) {
            Activity activity = requireNonNull(step.activity());
            slice(step.thread(), activity.cause().id(), describe(activity), step.clippedTo(time));
            if (step.javaStack() != null) {
                String frame = frames.of(step.javaStack());
                out.name("args").beginObject().name("frame").value(frame).endObject();
            }
            out.endObject();
        }
    }

    private String describe(Activity activity) {
        return descriptions.computeIfAbsent(activity, first -> English.of(Phrases.of(activity)));
    }

    /** An arrow joins two slices, so each end gets one of no length. */
    private void addArrow(RecordedThread waker, RecordedThread woken, long time) throws IOException {
        Interval instant = new Interval.Span(time, time);
        long id = nextId++;
        slice(waker, "wakeup", "wakes", instant).endObject();
        at(begin("s", "wakeup", idOf(waker)), "wakeup", time)
                .name("id")
                .value(id)
                .endObject();
        slice(woken, "wakeup", "woken", instant).endObject();
        at(begin("f", "wakeup", idOf(woken)), "wakeup", time)
                .name("id")
                .value(id)
                .name("bp")
                .value("e")
                .endObject();
    }

    /** On a track of its name, which may have several at once. */
    private void addAsync(String category, String name, Interval time, Map<String, @Nullable String> details)
            throws IOException {
        long id = nextId++;
        at(begin("b", name, 0), category, time.start())
                .name("id2")
                .beginObject()
                .name("local")
                .value(Long.toString(id))
                .endObject();
        out.name("args").beginObject();
        for (Map.Entry<String, @Nullable String> detail : details.entrySet()) {
            out.name(detail.getKey()).value(detail.getValue());
        }
        out.endObject().endObject();
        at(begin("e", name, 0), category, time.end())
                .name("id2")
                .beginObject()
                .name("local")
                .value(Long.toString(id))
                .endObject()
                .endObject();
    }

    private JsonWriter slice(RecordedThread thread, String category, String name, Interval time) throws IOException {
        if (named.add(thread)) {
            begin("M", "thread_name", idOf(thread))
                    .name("args")
                    .beginObject()
                    .name("name")
                    .value(Formats.text(thread.name()))
                    .endObject()
                    .endObject();
        }
        return at(begin("X", name, idOf(thread)), category, time.start())
                .name("dur")
                .jsonValue(micros(time.nanos()));
    }

    private JsonWriter begin(String phase, String name, long thread) throws IOException {
        return out.beginObject()
                .name("ph")
                .value(phase)
                .name("name")
                .value(Formats.text(name))
                .name("pid")
                .value(PROCESS)
                .name("tid")
                .value(thread);
    }

    private JsonWriter at(JsonWriter event, String category, long time) throws IOException {
        isEmpty = false;
        return event.name("cat").value(category).name("ts").jsonValue(micros(time - origin));
    }

    /** To the nanosecond, or slices that meet would overlap. */
    private static String micros(long nanos) {
        return BigDecimal.valueOf(nanos, 3).toString();
    }

    private long idOf(RecordedThread thread) {
        return thread.javaId() > 0
                ? thread.javaId()
                : vmThreads.computeIfAbsent(thread, first -> LAST_THREAD_ID - vmThreads.size());
    }

    @Override
    public void finish() throws IOException {
        out.endArray().endObject();
    }

    @Override
    public boolean isEmpty() {
        return isEmpty;
    }
}
