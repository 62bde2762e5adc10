package dev.bpfjfr.agent.options;

import dev.bpfjfr.linux.Spelling;
import java.util.List;

/** The valid option keys, for telling the user which one was probably meant. */
final class Keys {
    private static final List<String> ALL = List.of(
            "record",
            "file",
            "trigger",
            "wait",
            "strict",
            "programs",
            "cost",
            "stalls",
            "requests",
            "idle",
            "throttle",
            "method",
            "load",
            "name",
            "maps.M.type",
            "maps.M.event",
            "maps.M.start",
            "maps.M.end",
            "maps.M.duration",
            "maps.M.thread",
            "maps.M.value",
            "types",
            "cflags",
            "attach.NAME",
            "skip",
            "probe",
            "counters",
            "threshold",
            "scope",
            "stack",
            "config",
            "var.NAME",
            "counter.NAME");

    private Keys() {}

    static OptionException unknown(Option option) {
        return option.bad("there is no such option. " + suggest(option.key()));
    }

    static String suggest(String key) {
        // With the user's own map or variable name filled in, only the key word itself counts.
        String bare = key.replaceFirst("\\[.*", "");
        String[] parts = bare.split("\\.", -1);
        List<String> candidates = ALL.stream()
                .map(valid -> parts.length > 1 ? valid.replace(".NAME", "." + parts[1]) : valid)
                .map(valid -> parts.length > 2 ? valid.replace(".M.", "." + parts[1] + ".") : valid)
                .toList();
        return "The nearest valid option is " + Spelling.nearest(bare, candidates) + "=.";
    }
}
