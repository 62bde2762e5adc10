package dev.bpfjfr.analysis.page;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Largest;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The timeline's data: the pauses, the longest stalls of the most stalled threads, and every stall that a verdict names. */
final class TimelineData {
    private static final int MOST_THREADS = 50;
    private static final int MOST_STALLS = 10_000;
    private static final int MOST_PAUSES = 2000;

    /** Threads may come and go without end. Beyond twice as many, the least stalled are forgotten. */
    private static final int COUNTED_THREADS = 5000;

    private record Bar(
            RecordedThread thread,
            Interval time,
            Activity activity,
            List<String> javaStack,
            List<String> kernelStack,
            double awakeShare,
            boolean unfinished,
            @Nullable String virtualThread) {}

    private final Clock clock;
    private final Frames frames;
    private final Largest<Bar> stalls = new Largest<>(MOST_STALLS);
    private final Largest<Pauses.Pause> pauses = new Largest<>(MOST_PAUSES);
    private final Map<RecordedThread, Long> stalled = new HashMap<>();
    private long stallCount;

    TimelineData(Clock clock, Frames frames) {
        this.clock = clock;
        this.frames = frames;
    }

    void add(RecordingModel model) {
        model.stalls().filter(stall -> !stall.idle()).forEach(stall -> {
            stalled.merge(
                    stall.thread(), stall.clippedTo(model.segment().owned()).nanos(), Long::sum);
            if (model.owns(stall)) {
                stallCount++;
                if (stalls.admits(stall.fullNanos())) {
                    stalls.add(stall.fullNanos(), bar(stall));
                }
            }
        });
        model.pauses().all().stream().filter(model::owns).forEach(pause -> pauses.add(pause.nanos(), pause));
        if (stalled.size() > 2 * COUNTED_THREADS) {
            stalled.keySet().retainAll(new HashSet<>(mostStalled(COUNTED_THREADS)));
        }
    }

    private Bar bar(Stall stall) {
        return new Bar(
                stall.thread(),
                stall.whole(),
                stall.activity(),
                frames.of(stall.javaStack()),
                frames.of(stall.kernelStack()),
                stall.details().awakeShare(),
                stall.unfinished(),
                stall.details().virtualThread());
    }

    private List<RecordedThread> mostStalled(int limit) {
        return stalled.entrySet().stream()
                .filter(thread -> thread.getValue() > 0)
                .sorted(Map.Entry.<RecordedThread, Long>comparingByValue()
                        .reversed()
                        .thenComparing(thread -> thread.getKey().name()))
                .limit(limit)
                .map(Map.Entry::getKey)
                .toList();
    }

    /** Returns the index of the bar of each named stall. Their threads come first. */
    List<Integer> write(JsonWriter out, Tables tables, List<Stall> named, double share) throws IOException {
        List<RecordedThread> lanes = Stream.concat(
                        named.stream().map(Stall::thread), mostStalled(MOST_THREADS).stream())
                .distinct()
                .toList();
        Set<RecordedThread> shown = new HashSet<>(lanes);
        List<Bar> bars = new ArrayList<>(stalls.all().stream()
                .filter(bar -> shown.contains(bar.thread))
                .limit((long) (share * MOST_STALLS))
                .toList());
        List<Integer> indexes =
                named.stream().map(stall -> indexIn(bars, stall)).toList();
        out.beginObject().name("stallCount").value(stallCount);
        Json.writeObjects(
                out.name("threads"),
                lanes,
                (json, thread) -> json.name("name")
                        .value(tables.text(thread.name()))
                        .name("micros")
                        .value(stalled.getOrDefault(thread, 0L) / 1000)
                        .name("runsJava")
                        .value(thread.javaId() > 0));
        out.name("stalls").beginArray();
        for (Bar bar : bars) {
            clock.write(out.beginArray().value(lanes.indexOf(bar.thread)), bar.time);
            out.value(tables.text(bar.activity.cause().id())).value(tables.text(English.of(Phrases.of(bar.activity))));
            out.value(tables.stack(bar.javaStack))
                    .value(tables.stack(bar.kernelStack))
                    .value(tables.text(bar.activity.source()));
            out.value(Math.round(100 * bar.awakeShare))
                    .value(bar.unfinished ? 1 : 0)
                    .value(tables.text(bar.virtualThread))
                    .endArray();
        }
        out.endArray().name("pauses").beginArray();
        for (Pauses.Pause pause : pauses.all()) {
            clock.write(out.beginArray(), pause)
                    .value(tables.text(English.of(Phrases.of(pause.activity()))))
                    .endArray();
        }
        out.endArray().endObject();
        return indexes;
    }

    /** Adds it if it is not among the longest. */
    private int indexIn(List<Bar> bars, Stall stall) {
        return IntStream.range(0, bars.size())
                .filter(i -> bars.get(i).thread.equals(stall.thread())
                        && bars.get(i).time.contains(stall.middle())
                        && bars.get(i).activity.equals(stall.activity()))
                .findFirst()
                .orElseGet(() -> {
                    bars.add(bar(stall));
                    return bars.size() - 1;
                });
    }
}
