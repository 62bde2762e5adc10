package dev.bpfjfr.analysis.programs;

import com.google.gson.JsonObject;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.JsonLists;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.util.Base64;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** One function of a recorded program, with the samples that fell in it. */
public final class RecordedFunction {
    /** @param offset in the JIT code, or null if the kernel withheld it */
    public record Line(@Nullable Integer offset, String file, int number, String source) {}

    /** A source line, wherever the compiler spread its instructions. */
    public record LineCost(RecordedFunction function, Line line, long samples) {}

    private final NavigableMap<Integer, Long> samplesByOffset = new TreeMap<>();
    private String name = "?";
    private List<Line> lines = List.of();
    private @Nullable String code;
    private @Nullable String architecture;

    RecordedFunction() {}

    /** A function is written several times, and not always with all its details. */
    void describe(Event function) {
        name = Objects.requireNonNullElse(function.text(ProgramEvents.FUNCTION_NAME), name);
        if (function.text(ProgramEvents.CODE) != null) {
            code = function.text(ProgramEvents.CODE);
            architecture = function.text(ProgramEvents.ARCHITECTURE);
        }
        if (lines.isEmpty() || lines.get(0).offset == null) {
            List<Line> described = JsonLists.objects(function.text(ProgramEvents.LINES)).stream()
                    .map(RecordedFunction::line)
                    .toList();
            lines = described.isEmpty() ? lines : described;
        }
    }

    private static Line line(JsonObject json) {
        Integer offset = json.get("offset").isJsonNull()
                ? null
                : (Integer) json.get("offset").getAsInt();
        return new Line(
                offset,
                json.get("file").getAsString(),
                json.get("line").getAsInt(),
                json.get("source").getAsString());
    }

    void addSample(Event sample) {
        name = Objects.requireNonNullElse(sample.text(ProgramEvents.FUNCTION_NAME), name);
        samplesByOffset.merge((int) sample.numberOr(ProgramEvents.CODE_OFFSET, 0), 1L, Long::sum);
    }

    public String name() {
        return name;
    }

    /** In the order of the code. */
    public List<Line> lines() {
        return lines;
    }

    /** The JIT code, or null if the kernel hid it. */
    public byte @Nullable [] code() {
        return code == null ? null : Base64.getDecoder().decode(code);
    }

    public @Nullable String architecture() {
        return architecture;
    }

    public long samples() {
        return samplesBetween(0, Integer.MAX_VALUE);
    }

    public long samplesBetween(int fromOffset, int toOffset) {
        return samplesByOffset.subMap(fromOffset, toOffset).values().stream()
                .mapToLong(Long::longValue)
                .sum();
    }

    /** Each source line once, in the order of the source. */
    public List<LineCost> lineCosts() {
        Map<Line, Long> costs = new TreeMap<>(Comparator.comparing(Line::file).thenComparingInt(Line::number));
        for (int i = 0; i < lines.size(); i++) {
            Integer from = lines.get(i).offset;
            Integer to = i + 1 < lines.size() ? lines.get(i + 1).offset : (Integer) Integer.MAX_VALUE;
            costs.merge(
                    lines.get(i), from == null || to == null || to < from ? 0 : samplesBetween(from, to), Long::sum);
        }
        return costs.entrySet().stream()
                .map(cost -> new LineCost(this, cost.getKey(), cost.getValue()))
                .toList();
    }
}
