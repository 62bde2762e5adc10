package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.objects.MapSettings;
import dev.bpfjfr.collector.objects.ObjectSettings;
import dev.bpfjfr.linux.probe.Probe;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;

/** Parses one {@code load=}, with the options that follow it. */
final class ObjectOptions {
    private final Path path;
    private final StackOption stack;
    private final Map<String, MapOptions> maps = new LinkedHashMap<>();
    private final Map<String, String> variables = new LinkedHashMap<>();
    private final Map<String, List<Probe>> attachments = new LinkedHashMap<>();
    private final List<String> skipped = new ArrayList<>();
    private final List<Path> types = new ArrayList<>();
    private final List<String> cflags = new ArrayList<>();
    private Path cflagsDirectory = Path.of("");
    private String name;

    ObjectOptions(Path path, StackOption stack) {
        this.stack = stack;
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

    ObjectSettings settings() {
        Map<String, MapSettings> byMap = new LinkedHashMap<>();
        maps.forEach((map, options) -> byMap.put(map, options.settings()));
        return new ObjectSettings(
                path, name, byMap, variables, attachments, skipped, types, cflags, cflagsDirectory, stack.mode());
    }
}
