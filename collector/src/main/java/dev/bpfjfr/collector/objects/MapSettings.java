package dev.bpfjfr.collector.objects;

import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.perf.CounterSpec;
import java.math.BigInteger;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What the user asked for one map of an object.
 *
 * @param type the name of the struct that its records are
 * @param members the member that the user named for each role
 */
public record MapSettings(
        @Nullable String type,
        Map<Role, String> members,
        List<Keyed<CounterSpec>> counters,
        List<Keyed<BigInteger>> values) {
    static final MapSettings DEFAULT = new MapSettings(null, Map.of(), List.of(), List.of());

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

    boolean describesRecords() {
        return type != null || !members.isEmpty();
    }
}
