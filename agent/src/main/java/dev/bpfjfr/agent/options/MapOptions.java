package dev.bpfjfr.agent.options;

import dev.bpfjfr.agent.ctypes.Literals;
import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The {@code maps.M.} options of one map. */
public final class MapOptions {
    /** What a member of a record can tell about its event. */
    public enum Role {
        START("start_ns"),
        END("timestamp_ns"),
        DURATION("duration_ns"),
        THREAD("tid");

        private final String defaultMember;

        Role(String defaultMember) {
            this.defaultMember = defaultMember;
        }

        public String defaultMember() {
            return defaultMember;
        }

        public String key() {
            return name().toLowerCase(Locale.ROOT);
        }
    }

    /** A value for some keys of a map, or for all if {@code keys} is empty. */
    public record Keyed<T>(List<Range> keys, T value) {}

    private final Map<Role, String> members = new EnumMap<>(Role.class);
    private final List<Keyed<CounterSpec>> counters = new ArrayList<>();
    private final List<Keyed<BigInteger>> values = new ArrayList<>();
    private @Nullable String type;

    MapOptions() {}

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

    public @Nullable String type() {
        return type;
    }

    /** The member that the user named for a role. */
    public @Nullable String member(Role role) {
        return members.get(role);
    }

    public boolean describesRecords() {
        return type != null || !members.isEmpty();
    }

    public List<Keyed<CounterSpec>> counters() {
        return Collections.unmodifiableList(counters);
    }

    public List<Keyed<BigInteger>> values() {
        return Collections.unmodifiableList(values);
    }
}
