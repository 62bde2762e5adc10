package dev.bpfjfr.jmc.programs;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import java.time.Instant;
import java.util.Comparator;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All that a recording tells of one BPF program. */
public final class RecordedProgram {
    private final int id;
    private final Set<String> attachments = new LinkedHashSet<>();
    private final Set<String> maps = new LinkedHashSet<>();
    private final Map<Long, RecordedFunction> functions = new TreeMap<>();
    private @Nullable Row summary;
    private @Nullable Instant unloaded;
    private @Nullable String name;
    private long runCount;
    private long runNanos;
    private long samples;

    RecordedProgram(int id) {
        this.id = id;
    }

    /** Takes {@code bpf.ProgramLoad} and {@code bpf.Program} events, oldest first. */
    void describe(Row event) {
        noteName(event);
        summary = event;
        for (JsonObject attachment : event.objects("attachments")) {
            JsonElement target = attachment.get("target");
            attachments.add(
                    attachment.get("kind").getAsString() + (target.isJsonNull() ? "" : ":" + target.getAsString()));
        }
        for (JsonObject map : event.objects("maps")) {
            maps.add(map.get("name").getAsString() + " (" + map.get("type").getAsString() + ", " + map.get("size")
                    + ")");
        }
    }

    void unload(Row event) {
        noteName(event);
        unloaded = event.instant("startTime");
    }

    void addRuns(Row statistics) {
        noteName(statistics);
        runCount += statistics.numberOr("runCount", 0);
        runNanos += statistics.numberOr("runTime", 0);
    }

    void addSample(Row sample) {
        noteName(sample);
        samples++;
        function(sample).addSample(sample);
    }

    RecordedFunction function(Row event) {
        return functions.computeIfAbsent(event.numberOr("functionIndex", 0), index -> new RecordedFunction());
    }

    private void noteName(Row event) {
        name = event.text("programName") != null ? event.text("programName") : name;
    }

    public int id() {
        return id;
    }

    public @Nullable String name() {
        return name;
    }

    public @Nullable String type() {
        return summary == null ? null : summary.text("programType");
    }

    public @Nullable String tag() {
        return summary == null ? null : summary.text("tag");
    }

    public @Nullable String loaderName() {
        return summary == null ? null : summary.text("loaderName");
    }

    public @Nullable Long loaderPid() {
        return summary == null ? null : summary.number("loaderPid");
    }

    /** Who loaded it, in words; null if that was not seen. */
    public @Nullable String loader() {
        if (own()) {
            return "bpfjfr";
        }
        String process = loaderName() == null ? "" : Words.name(loaderName());
        String both = (process + (loaderPid() == null ? "" : " (pid " + loaderPid() + ")")).strip();
        return both.isEmpty() ? null : both;
    }

    /** The subject of a sentence about it. */
    public String introduction() {
        return "The program " + Words.name(name) + " (id " + id + ")" + (loader() == null ? "" : " of " + loader())
                + (attachments.isEmpty() ? "" : " on " + Words.name(String.join(" and ", attachments)));
    }

    public @Nullable Instant loaded() {
        return summary == null ? null : summary.instant("loadTime");
    }

    public @Nullable Instant unloaded() {
        return unloaded;
    }

    /** Whether the agent loaded it. */
    public boolean own() {
        return summary != null && summary.flag("own");
    }

    @Nullable
    Long btfDataId() {
        return summary == null ? null : summary.number("btfDataId");
    }

    /** Every place that it was attached to at some time, as {@code KIND:TARGET}. */
    public List<String> attachments() {
        return List.copyOf(attachments);
    }

    public List<String> maps() {
        return List.copyOf(maps);
    }

    public List<RecordedFunction> functions() {
        return List.copyOf(functions.values());
    }

    /** On the whole host. */
    public long runCount() {
        return runCount;
    }

    /** On the whole host. */
    public long runNanos() {
        return runNanos;
    }

    /** On the JVM's threads. */
    public long samples() {
        return samples;
    }

    /** The source line with the most samples, if any has one. */
    public Optional<RecordedFunction.LineCost> hottestLine() {
        return functions.values().stream()
                .flatMap(function -> function.lineCosts().stream())
                .filter(cost -> cost.samples() > 0 && cost.line().number() > 0)
                .max(Comparator.comparingLong(RecordedFunction.LineCost::samples));
    }
}
