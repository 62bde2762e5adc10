package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.collector.objects.MapSettings;
import dev.bpfjfr.collector.objects.ObjectSettings;
import dev.bpfjfr.collector.probes.ProbeSettings;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.StringJoiner;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** What the user asked for. Parsing checks only the form; whether a file or a map exists shows when a feature starts. */
public final class Options {
    public enum Recording {
        AUTO,
        ON,
        OFF
    }

    public enum Programs {
        ON,
        OFF,
        COMPLETE
    }

    private static final int MAX_INCLUDE_DEPTH = 8;

    /** Each probe and object has its own rings, which take locked memory. */
    private static final int MAX_PROBES_AND_OBJECTS = 128;

    private final List<ObjectOptions> objects = new ArrayList<>();
    private final Map<CounterSpec, CounterSpec> counters = new LinkedHashMap<>();
    private final List<ProbeOptions> probes = new ArrayList<>();
    private final List<MethodOptions> methods = new ArrayList<>();
    private final List<TimedOptions> timed = new ArrayList<>();
    private final StringJoiner text = new StringJoiner(",");
    private final Set<String> named = new HashSet<>();
    private Recording recording = Recording.AUTO;
    private Path file = Path.of("bpfjfr-%p.jfr");
    private @Nullable Option triggerOption;
    private @Nullable Duration trigger;
    private int includeDepth;
    private boolean waits;
    private boolean strict;
    private boolean cost;
    private boolean idle;
    private @Nullable Duration stalls = StallCause.DEFAULT_THRESHOLD;
    private final List<StackOption> stackOptions = new ArrayList<>();
    private boolean thresholdIsSet;
    private @Nullable Duration requests = RequestEvents.DEFAULT_THRESHOLD;
    private boolean requestThresholdIsSet;
    private int throttle = Throttle.DEFAULT_PER_SECOND;
    private Programs programs = Programs.ON;

    private Options() {}

    public static Options parse(String text) throws OptionException {
        Options options = new Options();
        for (Option option : OptionSplitter.split(text)) {
            options.apply(option);
        }
        if (options.recording == Recording.OFF && options.names("file") && options.trigger == null) {
            throw new OptionException("file=" + options.file, "with record=off nothing would be written. Drop either.");
        }
        if (options.cost && options.programs == Programs.OFF) {
            throw new OptionException("cost=on", "with programs=off there is nothing to measure. Drop either.");
        }
        if (options.idle && options.stalls == null) {
            throw new OptionException("idle=on", "with stalls=off no wait is recorded. Drop either.");
        }
        if (options.triggerOption != null && options.requests == null && options.stalls == null) {
            throw options.triggerOption.bad(
                    "with requests=off and stalls=off nothing could set it off. Drop one of the three.");
        }
        return options;
    }

    private void apply(Option option) throws OptionException {
        int dot = option.key().indexOf('.');
        String word = (dot < 0 ? option.key() : option.key().substring(0, dot + 1)).toLowerCase(Locale.ROOT);
        String rest = option.key().substring(dot + 1);
        if (dot >= 0 && rest.isEmpty()) {
            throw Keys.unknown(option);
        }
        switch (word) {
            case "record" ->
                recording = Recording.valueOf(option.asWord("auto", "on", "off").toUpperCase(Locale.ROOT));
            case "file" -> file = option.asPath();
            case "trigger" -> {
                trigger = option.asPositiveDurationOrOff();
                triggerOption = trigger == null ? null : option;
            }
            case "wait" -> waits = option.asSwitch();
            case "strict" -> strict = option.asSwitch();
            case "programs" ->
                programs =
                        Programs.valueOf(option.asWord("on", "off", "complete").toUpperCase(Locale.ROOT));
            case "stalls" -> {
                stalls = option.asDurationOrSwitch(StallCause.DEFAULT_THRESHOLD);
                thresholdIsSet = !option.isSwitch();
            }
            case "requests" -> {
                requests = option.asDurationOrSwitch(RequestEvents.DEFAULT_THRESHOLD);
                requestThresholdIsSet = !option.isSwitch();
            }
            case "throttle" -> throttle = option.asRateOrSwitch(Throttle.DEFAULT_PER_SECOND, Throttle.UNLIMITED);
            case "idle" -> idle = option.asSwitch();
            case "method" -> methods.add(timed(new MethodOptions(option)));
            case "cost" -> cost = option.asSwitch();
            case "counter." -> counters.put(option.asCounter(rest), option.asCounter());
            case "load" -> objects.add(new ObjectOptions(option.asPath(), newStackOption()));
            case "name", "maps.", "var.", "types", "cflags", "attach.", "skip" ->
                last(objects, "load", option).apply(word, rest, option);
            case "probe" -> probes.add(timed(new ProbeOptions(ProbeParser.parse(option), newStackOption())));
            case "counters", "threshold", "scope" ->
                last(timed, "probe= or method", option).apply(word, option);
            case "stack" -> last(stackOptions, "probe= or load", option).apply(option);
            case "config" -> include(option);
            default -> throw Keys.unknown(option);
        }
        if (probes.size() + objects.size() > MAX_PROBES_AND_OBJECTS) {
            throw option.bad(
                    "the limit is " + MAX_PROBES_AND_OBJECTS + " probe= and load= options. Join probes in a pattern.");
        }
        named.add(word);
        if (!word.equals("config")) {
            text.add(option.quoted());
        }
    }

    private StackOption newStackOption() {
        StackOption latest = new StackOption();
        stackOptions.add(latest);
        return latest;
    }

    private <T extends TimedOptions> T timed(T latest) {
        timed.add(latest);
        return latest;
    }

    private void include(Option config) throws OptionException {
        if (++includeDepth > MAX_INCLUDE_DEPTH) {
            throw config.bad("the files include each other. Break the circle.");
        }
        for (Option option : ConfigFile.read(config)) {
            apply(option);
        }
        includeDepth--;
    }

    private static <T> T last(List<T> earlier, String key, Option option) throws OptionException {
        if (earlier.isEmpty()) {
            throw option.bad("it applies to the last " + key + "= before it, and there is none. Put it after one.");
        }
        return earlier.get(earlier.size() - 1);
    }

    /** Whether any event is to have a Java stack. */
    public boolean wantsStacks() {
        return stalls != null || cost || stackOptions.stream().anyMatch(stack -> stack.mode() != StackMode.OFF);
    }

    /** Whether {@code stack=on} asks for them. */
    public boolean requestsStacks() {
        return stackOptions.stream().anyMatch(stack -> stack.mode() == StackMode.ON);
    }

    /** Whether the user gave this option, rather than left it at its default. */
    public boolean names(String key) {
        return named.contains(key);
    }

    /** Parses to the same options, in a process that cannot read the configuration files. */
    public String asText() {
        return text.toString();
    }

    public Recording recording() {
        return recording;
    }

    /** Where the process {@code pid} writes its recording. */
    public Path file(long pid) {
        return Path.of(file.toString().replace("%p", Long.toString(pid)));
    }

    /** As it was given, with any {@code %p}. */
    public Path fileTemplate() {
        return file;
    }

    /** The shortest request or stall for which a file is written at once; null for none. */
    public @Nullable Duration trigger() {
        return trigger;
    }

    public boolean waitsForSetUp() {
        return strict || (names("wait") ? waits : !objects.isEmpty() || !timed.isEmpty());
    }

    public boolean strict() {
        return strict;
    }

    public Programs programs() {
        return programs;
    }

    public boolean measuresCost() {
        return cost;
    }

    /** The shortest stall to record; null for none. */
    public @Nullable Duration stalls() {
        return stalls;
    }

    public Throttle throttle() {
        return new Throttle(throttle, !names("throttle"), thresholdIsSet);
    }

    /** The shortest request that gets an event; null for no hooks in servers. */
    public @Nullable Duration requests() {
        return requests;
    }

    public Throttle requestThrottle() {
        return new Throttle(throttle, !names("throttle"), requestThresholdIsSet);
    }

    public boolean recordsIdle() {
        return idle;
    }

    public List<MethodOptions> methods() {
        return Collections.unmodifiableList(methods);
    }

    /** Whether anything needs the scheduler's hooks. */
    public boolean needsThreadStates() {
        return stalls != null || !methods.isEmpty();
    }

    public List<ObjectSettings> objects() {
        return objects.stream().map(ObjectOptions::settings).toList();
    }

    public List<ProbeSettings> probes() {
        return probes.stream().map(ProbeOptions::settings).toList();
    }

    public CounterNames counters() {
        return new CounterNames(
                Stream.concat(usedCounters(), counters.keySet().stream())
                        .distinct()
                        .toList(),
                Map.copyOf(counters));
    }

    /** Whether no probe or map uses the counter. */
    public boolean isOnlyDeclared(CounterSpec counter) {
        return usedCounters().noneMatch(counter::equals);
    }

    private Stream<CounterSpec> usedCounters() {
        return Stream.concat(
                timed.stream().flatMap(calls -> calls.counters().stream()),
                objects().stream()
                        .flatMap(object -> object.maps().values().stream())
                        .flatMap(map -> map.counters().stream())
                        .map(MapSettings.Keyed::value));
    }

    /** The features that run by default, and that these options turn off. */
    public List<FeatureStatus> turnedOff() {
        List<String> names = new ArrayList<>();
        if (programs == Programs.OFF) {
            names.add(FeatureNames.PROGRAMS);
        }
        if (stalls == null) {
            names.add(FeatureNames.STALLS);
        }
        if (requests == null) {
            names.add(FeatureNames.REQUESTS);
        }
        return names.stream()
                .map(name -> FeatureStatus.optional(name, FeatureNames.turnedOff(name)))
                .toList();
    }

    /** Whether the agent's own recording was asked for, and is not just the default. */
    public boolean requiresRecording() {
        return names("file") || recording() == Recording.ON;
    }
}
