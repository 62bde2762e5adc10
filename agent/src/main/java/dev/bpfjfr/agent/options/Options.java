package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.perf.CounterSpec;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;

/** What the user asked for. Parsing checks only the form; whether a file or a map exists shows when a feature starts. */
public final class Options {
    public enum Recording {
        AUTO,
        ON,
        OFF
    }

    private final List<ObjectOptions> objects = new ArrayList<>();
    private final Map<String, CounterSpec> counters = new HashMap<>();
    private final Set<String> named = new HashSet<>();
    private Recording recording = Recording.AUTO;
    private Path file = Path.of("bpfjfr-%p.jfr");
    private boolean waits;
    private boolean strict;
    private boolean programs = true;

    private Options() {}

    public static Options parse(String text) throws OptionException {
        Options options = new Options();
        for (Option option : OptionSplitter.split(text)) {
            options.apply(option);
        }
        if (options.recording == Recording.OFF && options.names("file")) {
            throw new OptionException("file=" + options.file, "with record=off nothing would be written. Drop either.");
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
            case "wait" -> waits = option.asSwitch();
            case "strict" -> strict = option.asSwitch();
            case "programs" -> programs = option.asSwitch();
            case "counter." -> counters.put(rest, option.asCounter());
            case "load" -> objects.add(new ObjectOptions(option.asPath()));
            case "name", "maps.", "var." -> lastObject(option).apply(word, rest, option);
            default -> throw Keys.unknown(option);
        }
        named.add(word);
    }

    private ObjectOptions lastObject(Option option) throws OptionException {
        if (objects.isEmpty()) {
            throw option.bad("it applies to a BPF object. Put it after that object's load=.");
        }
        return objects.get(objects.size() - 1);
    }

    /** Whether the user gave this option, rather than left it at its default. */
    public boolean names(String key) {
        return named.contains(key);
    }

    public Recording recording() {
        return recording;
    }

    /** Where the process {@code pid} writes its recording. */
    public Path file(long pid) {
        return Path.of(file.toString().replace("%p", Long.toString(pid)));
    }

    public boolean waitsForSetUp() {
        return strict || (names("wait") ? waits : !objects.isEmpty());
    }

    public boolean strict() {
        return strict;
    }

    public boolean tracksPrograms() {
        return programs;
    }

    public List<ObjectOptions> objects() {
        return Collections.unmodifiableList(objects);
    }

    /** What {@code counter.NAME=} declared, if {@code counter} is such a name; else the counter itself. */
    public CounterSpec resolve(CounterSpec counter) {
        return counters.getOrDefault(counter.text(), counter);
    }
}
