package dev.bpfjfr.analysis.report;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.English;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.PriorityQueue;
import org.jspecify.annotations.Nullable;

/** The timeline's data: the longest stalls of the most stalled threads, as many as a page can carry. */
final class TimelineData {
    private static final int MOST_THREADS = 50;
    private static final int MOST_STALLS = 20_000;

    private TimelineData() {}

    /** Times are microseconds from the origin, and texts are indexes into a list. */
    static void write(JsonWriter out, List<Stall> stalls, long origin) throws IOException {
        List<StallTotal<Stall>> threads = StallTotal.by(stalls, Stall::thread);
        List<StallTotal<Stall>> shown = threads.subList(0, Math.min(MOST_THREADS, threads.size()));
        Map<RecordedThread, Integer> lanes = new HashMap<>();
        shown.forEach(thread -> lanes.put(thread.longest().thread(), lanes.size()));
        out.beginObject().name("threadCount").value(threads.size());
        out.name("stallCount").value(stalls.size());
        Json.writeObjects(out.name("threads"), shown, (json, thread) -> {
            json.name("name").value(Formats.name(thread.longest().thread().name()));
            json.name("micros").value(thread.nanos() / 1000);
        });
        Map<String, Integer> texts = new LinkedHashMap<>();
        out.name("stalls").beginArray();
        for (Stall stall : longest(stalls, lanes)) {
            String frame = JavaStacks.innermostOutsideJdk(stall.javaStack());
            out.beginArray()
                    .value(lanes.get(stall.thread()))
                    .value(indexOf(stall.cause().legend().label(), texts));
            out.value((stall.start() - origin) / 1000).value(stall.nanos() / 1000);
            out.value(indexOf(English.of(Phrases.of(stall.activity())), texts))
                    .value(indexOf(frame == null ? null : Formats.name(frame), texts));
            out.endArray();
        }
        Json.writeTexts(out.endArray().name("texts"), texts.keySet());
        out.endObject();
    }

    private static PriorityQueue<Stall> longest(List<Stall> stalls, Map<RecordedThread, Integer> lanes) {
        PriorityQueue<Stall> longest = new PriorityQueue<>(Comparator.comparingLong(Stall::nanos));
        for (Stall stall : stalls) {
            boolean full = longest.size() == MOST_STALLS;
            if ((!full || stall.nanos() > longest.element().nanos()) && lanes.containsKey(stall.thread())) {
                if (full) {
                    longest.remove();
                }
                longest.add(stall);
            }
        }
        return longest;
    }

    private static @Nullable Integer indexOf(@Nullable String text, Map<String, Integer> texts) {
        return text == null ? null : texts.computeIfAbsent(text, first -> texts.size());
    }
}
