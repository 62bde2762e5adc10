package dev.bpfjfr.analysis.programs;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.JsonLists;
import dev.bpfjfr.protocol.catalog.ProgramEvents;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/** All that a recording tells of one BPF program. */
public final class RecordedProgram {
    /** Why a built-in program has no functions or BTF. */
    public static final String DETAILS_OMITTED =
            "it is built into bpfjfr, whose code and BTF are recorded only once a sample of cost=on falls in the program.";

    /** What a {@code bpf.ProgramLoad} or {@code bpf.Program} event said at {@code time}. */
    private record Description(
            long time,
            @Nullable String type,
            @Nullable String tag,
            @Nullable String loaderName,
            @Nullable Long loaderPid,
            @Nullable Long loadedAt,
            boolean own,
            @Nullable Long btfDataId) {}

    /**
     * A process that had the program open.
     *
     * @param pid in the JVM's PID namespace
     * @param hostPid of one outside it
     */
    public record Holder(
            String name, @Nullable Long pid, @Nullable Long hostPid) {}

    private final int id;
    private final FirstSeen<String> attachments = new FirstSeen<>();
    private final FirstSeen<String> maps = new FirstSeen<>();
    private final FirstSeen<Holder> holders = new FirstSeen<>();
    private final FirstSeen<String> pins = new FirstSeen<>();
    private final Map<Long, RecordedFunction> functions = new TreeMap<>();
    private Description description = new Description(Long.MIN_VALUE, null, null, null, null, null, false, null);
    private @Nullable Long loadSeenAt;
    private @Nullable Long unloadedAt;
    private @Nullable String name;
    private long namedAt = Long.MIN_VALUE;
    private long mostAttachments;
    private long runCount;
    private long runNanos;
    private long samples;

    RecordedProgram(int id) {
        this.id = id;
    }

    void load(Event event) {
        loadSeenAt = event.start();
        describe(event);
    }

    void describe(Event event) {
        noteName(event);
        long time = event.start();
        if (time >= description.time) {
            description = new Description(
                    time,
                    event.text(ProgramEvents.PROGRAM_TYPE),
                    event.text(ProgramEvents.TAG),
                    event.text(ProgramEvents.LOADER_NAME),
                    event.number(ProgramEvents.LOADER_PID),
                    event.number(ProgramEvents.LOAD_TIME),
                    event.flag(ProgramEvents.OWN),
                    event.number(ProgramEvents.BTF_DATA_ID));
        }
        addLists(event, time);
    }

    private void addLists(Event event, long time) {
        List<String> listed = attachmentsIn(event);
        long omitted = event.numberOr(ProgramEvents.OMITTED_ATTACHMENTS, 0);
        mostAttachments = Math.max(mostAttachments, omitted > 0 ? listed.size() + omitted : 0);
        listed.forEach(attachment -> attachments.add(attachment, time));
        mapsIn(event).forEach(map -> maps.add(map, time));
    }

    /** Those of a {@code bpf.Program}, each as its kind and target. */
    public static List<String> attachmentsIn(Event program) {
        return JsonLists.objects(program.text(ProgramEvents.ATTACHMENTS)).stream()
                .map(attachment -> {
                    JsonElement target = attachment.get("target");
                    return attachment.get("kind").getAsString()
                            + (target.isJsonNull() ? "" : ":" + target.getAsString());
                })
                .toList();
    }

    public static List<String> mapsIn(Event program) {
        return JsonLists.objects(program.text(ProgramEvents.MAPS)).stream()
                .map(map -> map.get("name").getAsString() + " ("
                        + map.get("type").getAsString() + ", " + map.get("size") + ")")
                .toList();
    }

    void addReferences(Event event) {
        noteName(event);
        long time = event.start();
        for (JsonObject holder : JsonLists.objects(event.text(ProgramEvents.HOLDERS))) {
            holders.add(
                    new Holder(
                            holder.get("name").getAsString(), number(holder.get("pid")), number(holder.get("hostPid"))),
                    time);
        }
        for (JsonObject pin : JsonLists.objects(event.text(ProgramEvents.PINS))) {
            pins.add(pin.get("path").getAsString(), time);
        }
    }

    private static @Nullable Long number(JsonElement value) {
        return value.isJsonNull() ? null : (Long) value.getAsLong();
    }

    void unload(Event event) {
        noteName(event);
        unloadedAt = event.start();
    }

    void addRuns(Event statistics) {
        noteName(statistics);
        runCount += statistics.numberOr(ProgramEvents.RUN_COUNT, 0);
        runNanos += statistics.numberOr(ProgramEvents.RUN_TIME, 0);
    }

    void addSample(Event sample) {
        noteName(sample);
        samples++;
        function(sample).addSample(sample);
    }

    RecordedFunction function(Event event) {
        return functions.computeIfAbsent(
                event.numberOr(ProgramEvents.FUNCTION_INDEX, 0), index -> new RecordedFunction());
    }

    /** The latest name counts, since an earlier event may have only the kernel's short one. */
    private void noteName(Event event) {
        String named = event.text(ProgramEvents.PROGRAM_NAME);
        if (named != null && event.start() >= namedAt) {
            name = named;
            namedAt = event.start();
        }
    }

    public int id() {
        return id;
    }

    public @Nullable String name() {
        return name;
    }

    public @Nullable String type() {
        return description.type;
    }

    public @Nullable String tag() {
        return description.tag;
    }

    public @Nullable String loaderName() {
        return description.loaderName;
    }

    public @Nullable Long loaderPid() {
        return description.loaderPid;
    }

    /** In nanoseconds since the epoch, to the millisecond. It may lie before the recording. */
    public @Nullable Long loadedAt() {
        return description.loadedAt;
    }

    /** When its {@code bpf.ProgramLoad} event was; null if it was loaded before the recording. */
    public @Nullable Long loadSeenAt() {
        return loadSeenAt;
    }

    /** In nanoseconds since the epoch; null if it outlasted the recording. */
    public @Nullable Long unloadedAt() {
        return unloadedAt;
    }

    /** Whether the agent loaded it. */
    public boolean own() {
        return description.own;
    }

    /** Whether it is part of the agent, or one of libbpf's feature tests. */
    public boolean builtIn() {
        return ProgramEvents.isBuiltIn(own(), name);
    }

    @Nullable
    Long btfDataId() {
        return description.btfDataId;
    }

    /** Every place that it was attached to at some time, as {@code KIND:TARGET}. */
    public List<String> attachments() {
        return attachments.inOrder();
    }

    /** How many more places there were, at least, than the recording names. */
    public long omittedAttachments() {
        return Math.max(0, mostAttachments - attachments().size());
    }

    /** Those that held it at some time. They are looked for only if its load was not seen, as are its pins. */
    public List<Holder> holders() {
        return holders.inOrder();
    }

    public List<String> pins() {
        return pins.inOrder();
    }

    public List<String> maps() {
        return maps.inOrder();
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
