package dev.bpfjfr.agent.options;

import dev.bpfjfr.collector.ctypes.Literals;
import dev.bpfjfr.collector.objects.MapSettings;
import dev.bpfjfr.collector.objects.MapSettings.Keyed;
import dev.bpfjfr.collector.objects.MapSettings.Role;
import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Parses the {@code maps.M.} options of one map. */
final class MapOptions {

    private final Map<Role, String> members = new EnumMap<>(Role.class);
    private final List<Keyed<CounterSpec>> counters = new ArrayList<>();
    private final List<Keyed<BigInteger>> values = new ArrayList<>();
    private @Nullable String type;

    void apply(String setting, Option option) throws OptionException {
        switch (setting.replaceFirst("\\[.*]$", "[]")) {
            case "type" -> type = option.asText().replaceFirst("^(struct|union)\\s+", "");
            case "event", "event[]" -> counters.add(new Keyed<>(keys(setting, option), option.asCounter()));
            case "value", "value[]" -> {
                BigInteger number = Literals.integer(option.value());
                if (number == null) {
                    throw option.bad("that is not a decimal or 0x number.");
                }
                values.add(new Keyed<>(keys(setting, option), number));
            }
            case "start", "end", "duration", "thread" ->
                members.put(Role.valueOf(setting.toUpperCase(Locale.ROOT)), option.asText());
            default -> throw Keys.unknown(option);
        }
    }

    private static List<Range> keys(String setting, Option option) throws OptionException {
        int bracket = setting.indexOf('[');
        String keys = bracket < 0
                ? "all"
                : setting.substring(bracket + 1, setting.length() - 1).strip();
        try {
            return keys.equals("all") ? List.of() : Range.parseList(keys);
        } catch (IllegalArgumentException e) {
            throw option.bad("[" + keys + "] is not a list of keys. Write [all], or a list like [0,3-4].");
        }
    }

    MapSettings settings() {
        return new MapSettings(type, Map.copyOf(members), List.copyOf(counters), List.copyOf(values));
    }
}
