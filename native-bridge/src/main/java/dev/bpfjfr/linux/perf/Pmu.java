package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Range;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A perf event source (PMU), as sysfs describes it. */
public record Pmu(String name, int type) {
    private static final String ROOT = "/sys/bus/event_source/devices/";

    /** Where the bits of a term go: in {@code config}, {@code config1} or {@code config2}, lowest first. */
    public record Format(int word, List<Integer> bits) {
        /** Spreads {@code value} over the bits, or throws if it does not fit. */
        public long place(long value) {
            if (bits.size() < Long.SIZE && value >>> bits.size() != 0) {
                throw new IllegalArgumentException("takes at most " + bits.size() + " bits");
            }
            long placed = 0;
            for (int i = 0; i < bits.size(); i++) {
                placed |= (value >>> i & 1) << bits.get(i);
            }
            return placed;
        }
    }

    public static @Nullable Pmu find(String name) {
        String type = KernelFiles.text(ROOT + name + "/type");
        return type == null ? null : new Pmu(name, Integer.parseInt(type));
    }

    static List<String> names() {
        return KernelFiles.names(ROOT);
    }

    public @Nullable Format format(String term) {
        String text = KernelFiles.text(ROOT + name + "/format/" + term);
        if (text == null) {
            return null;
        }
        String[] parts = text.split(":", 2);
        int word = Counter.CONFIG_WORDS.indexOf(parts[0]);
        return word < 0
                ? null
                : new Format(
                        word,
                        Range.parseList(parts[1]).stream()
                                .flatMap(Range::numbers)
                                .toList());
    }

    /** The terms that a named event of this PMU stands for, or null. */
    @Nullable
    String event(String event) {
        return KernelFiles.text(ROOT + name + "/events/" + event);
    }

    List<String> terms() {
        return KernelFiles.names(ROOT + name + "/format");
    }

    List<String> events() {
        // Files like "energy.scale" describe an event rather than name one.
        return KernelFiles.names(ROOT + name + "/events").stream()
                .filter(file -> !file.contains("."))
                .toList();
    }
}
