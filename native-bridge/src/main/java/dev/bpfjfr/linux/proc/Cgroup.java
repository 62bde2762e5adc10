package dev.bpfjfr.linux.proc;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.fs.Mount;
import java.nio.file.Path;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * This process's cgroup in the hierarchy of one controller.
 *
 * @param name its path, as the process's cgroup namespace shows it
 * @param mountPoint of the hierarchy, which may show only a part of it
 */
public record Cgroup(String name, Path directory, Path mountPoint, boolean isV2) {
    /** Nanoseconds of CPU time for each period. */
    public record Quota(Cgroup group, long nanos, long periodNanos) {}

    /** Totals since the cgroup was made. */
    public record Throttling(long periods, long nanos) {}

    /** The one of version 1 that has the controller, or else that of version 2. Null if neither is mounted. */
    public static @Nullable Cgroup own(String controller) {
        return find(
                controller, KernelFiles.lines("/proc/self/cgroup"), Mount.ofType("cgroup"), Mount.ofType("cgroup2"));
    }

    static @Nullable Cgroup find(String controller, List<String> memberships, List<Mount> v1, List<Mount> v2) {
        Cgroup unified = null;
        for (String line : memberships) {
            String[] fields = line.split(":", 3);
            if (fields[1].isEmpty()) {
                unified = in(v2, fields[2], true);
            } else if (List.of(fields[1].split(",", -1)).contains(controller)) {
                return in(
                        v1.stream()
                                .filter(mount -> mount.options().contains(controller))
                                .toList(),
                        fields[2],
                        false);
            }
        }
        return unified;
    }

    /** A container without a cgroup namespace has its own cgroup mounted as the root. */
    private static @Nullable Cgroup in(List<Mount> mounts, String name, boolean isV2) {
        Cgroup found = null;
        for (Mount mount : mounts) {
            Path point = Path.of(mount.point());
            if (Path.of(name).startsWith(mount.root()) && !name.startsWith("/..")) {
                found = new Cgroup(name, point.resolve(Path.of(mount.root()).relativize(Path.of(name))), point, isV2);
            }
        }
        return found;
    }

    /** The lowest quota of this cgroup and of those above it that can be seen, or null. */
    public @Nullable Quota quota() {
        Quota above = directory.equals(mountPoint)
                ? null
                : new Cgroup(
                                String.valueOf(Path.of(name).getParent()),
                                requireNonNull(directory.getParent()),
                                mountPoint,
                                isV2)
                        .quota();
        String[] limit =
                (isV2 ? text("cpu.max") : text("cpu.cfs_quota_us") + " " + text("cpu.cfs_period_us")).split(" ", -1);
        if (limit.length != 2 || !limit[0].matches("\\d+") || limit[1].isEmpty()) {
            return above;
        }
        Quota own = new Quota(this, 1000 * Long.parseLong(limit[0]), 1000 * Long.parseLong(limit[1]));
        return above != null && (double) above.nanos / above.periodNanos < (double) own.nanos / own.periodNanos
                ? above
                : own;
    }

    /** Null if it cannot be read. */
    public @Nullable Throttling throttling() {
        String counters = text("cpu.stat");
        Long periods = counter(counters, "nr_throttled ");
        Long time = counter(counters, isV2 ? "throttled_usec " : "throttled_time ");
        return periods == null || time == null ? null : new Throttling(periods, isV2 ? 1000 * time : time);
    }

    /** How often a task has had to reclaim memory at one of the cgroup's limits. Null if it cannot be read. */
    public @Nullable Long memoryLimitHits() {
        if (!isV2) {
            Long memory = counter(text("memory.failcnt"), "");
            // With a limit on memory plus swap that is no higher, only that one is ever hit.
            return memory == null
                    ? null
                    : memory + Objects.requireNonNullElse(counter(text("memory.memsw.failcnt"), ""), 0L);
        }
        String events = text("memory.events");
        Long high = counter(events, "high ");
        Long max = counter(events, "max ");
        return high == null || max == null ? null : high + max;
    }

    /** Whether it has pressure files of its own. Those of the host's root are the whole host's. */
    public boolean hasPressure() {
        return isV2 && !text("cgroup.type").isEmpty() && pressure("memory") != null;
    }

    /** For how many nanoseconds at least one of its tasks has been stalled on "memory" or "io". */
    public @Nullable Long pressure(String resource) {
        return stalledNanos(text(resource + ".pressure"));
    }

    /** Likewise, for the whole host. */
    public static @Nullable Long hostPressure(String resource) {
        return stalledNanos(Objects.requireNonNullElse(KernelFiles.text("/proc/pressure/" + resource), ""));
    }

    private static @Nullable Long stalledNanos(String pressure) {
        int total = pressure.indexOf("total=");
        Long micros = total < 0 ? null : counter(pressure.substring(total), "total=");
        return micros == null ? null : 1000 * micros;
    }

    private String text(String file) {
        return Objects.requireNonNullElse(KernelFiles.text(directory + "/" + file), "");
    }

    private static @Nullable Long counter(String text, String key) {
        String lines = "\n" + text + "\n";
        int start = lines.indexOf("\n" + key) + 1;
        return start == 0 || text.isEmpty()
                ? null
                : Long.parseLong(lines, start + key.length(), lines.indexOf('\n', start), 10);
    }
}
