package dev.bpfjfr.agent.options;

import java.nio.file.Path;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;

/** One {@code load=}, with the options that follow it. */
public final class ObjectOptions {
    private final Path path;
    private final Map<String, MapOptions> maps = new LinkedHashMap<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private String name;

    ObjectOptions(Path path) {
        this.path = path;
        this.name = String.valueOf(path.getFileName()).split("\\.", -1)[0];
    }

    void apply(String word, String rest, Option option) throws OptionException {
        switch (word) {
            case "name" -> name = option.asText();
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
}
