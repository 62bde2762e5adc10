package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.probe.Probe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** One {@code load=}, with the options that follow it. */
public final class ObjectOptions {
    private final Path path;
    private final Map<String, MapOptions> maps = new LinkedHashMap<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final Map<String, List<Probe>> attachments = new LinkedHashMap<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<Path> types = new ArrayList<>();
    private final List<String> cflags = new ArrayList<>();
    private Path cflagsDirectory = Path.of("");
    private String name;

    ObjectOptions(Path path) {
        this.path = path;
        this.name = String.valueOf(path.getFileName()).split("\\.", -1)[0];
    }

    void apply(String word, String rest, Option option) throws OptionException {
        switch (word) {
            case "name" -> name = option.asText();
            case "types" -> types.add(option.asPath());
            case "skip" -> skipped.add(option.asText());
            case "attach." ->
                attachments
                        .computeIfAbsent(rest, program -> new ArrayList<>())
                        .add(ProbeParser.parseForProgram(option));
            case "cflags" -> {
                cflags.addAll(List.of(option.asText().strip().split("\\s+", -1)));
                cflagsDirectory = option.directory();
            }
            case "var." -> variables.put(rest, option.value());
            default -> {
                int bracket = rest.indexOf('[');
                int dot = rest.lastIndexOf('.', bracket < 0 ? rest.length() : bracket);
                if (dot < 1) {
                    throw Keys.unknown(option);
                }
                maps.computeIfAbsent(rest.substring(0, dot), map -> new MapOptions())
                        .apply(rest.substring(dot + 1).toLowerCase(Locale.ROOT), option);
            }
        }
    }

    public Path path() {
        return path;
    }

    /** The object's part of its event types' names, not yet made legal. */
    public String name() {
        return name;
    }

    public Map<String, MapOptions> maps() {
        return Collections.unmodifiableMap(maps);
    }

    public MapOptions map(String map) {
        return maps.getOrDefault(map, new MapOptions());
    }

    public Map<String, String> variables() {
        return Collections.unmodifiableMap(variables);
    }

    /** The probes that replace those of some programs' sections. */
    public Map<String, List<Probe>> attachments() {
        return Collections.unmodifiableMap(attachments);
    }

    public List<String> skipped() {
        return Collections.unmodifiableList(skipped);
    }

    public List<Path> types() {
        return Collections.unmodifiableList(types);
    }

    public List<String> cflags() {
        return Collections.unmodifiableList(cflags);
    }

    /** What paths in {@link #cflags()} are relative to. */
    public Path cflagsDirectory() {
        return cflagsDirectory;
    }
}
