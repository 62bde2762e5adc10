package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The counters of the JVM's cgroup and network namespace, which a recording has for the time without BPF. */
public final class ContainerCounters implements EventSink {
    /** @param throttledNanos summed over CPUs */
    public record Throttle(
            long start,
            long end,
            @Nullable String cgroup,
            long throttledNanos,
            long periods,
            long quotaNanos,
            long periodNanos)
            implements Interval {}

    /** @param hostWide whether the two times are those of the whole host */
    public record Pressure(@Nullable String cgroup, long memoryNanos, long ioNanos, boolean hostWide, long limitHits) {}

    /** @param shared whether other processes may have had a part in the counts */
    public record Network(long retransmits, long overflows, boolean shared) {}

    private final List<Throttle> throttles = new ArrayList<>();
    private final List<Pressure> pressures = new ArrayList<>();
    private final List<Network> networks = new ArrayList<>();
    private @Nullable IntervalIndex<Throttle> throttleIndex;

    ContainerCounters() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(ContainerEvents.THROTTLE.name())) {
            return event -> throttles.add(new Throttle(
                    event.start(),
                    event.end(),
                    event.text(ContainerEvents.CGROUP),
                    event.numberOr(ContainerEvents.THROTTLED_TIME, 0),
                    event.numberOr(ContainerEvents.THROTTLED_PERIODS, 0),
                    event.numberOr(ContainerEvents.QUOTA, 0),
                    event.numberOr(ContainerEvents.QUOTA_PERIOD, 0)));
        } else if (type.equals(ContainerEvents.PRESSURE.name())) {
            return event -> pressures.add(new Pressure(
                    event.text(ContainerEvents.CGROUP),
                    event.numberOr(ContainerEvents.MEMORY_TIME, 0),
                    event.numberOr(ContainerEvents.IO_TIME, 0),
                    event.flag(ContainerEvents.HOST_WIDE),
                    event.numberOr(ContainerEvents.MEMORY_LIMIT_HITS, 0)));
        } else if (type.equals(ContainerEvents.NETWORK.name())) {
            return event -> networks.add(new Network(
                    event.numberOr(ContainerEvents.RETRANSMITS, 0),
                    event.numberOr(ContainerEvents.LISTEN_OVERFLOWS, 0),
                    event.flag(ContainerEvents.SHARED)));
        }
        return IGNORE;
    }

    public List<Throttle> throttles() {
        return Collections.unmodifiableList(throttles);
    }

    /** Those that overlap an interval, in order. None may be added afterwards. */
    public synchronized List<Throttle> throttles(Interval during) {
        if (throttleIndex == null) {
            throttleIndex = new IntervalIndex<>(throttles);
        }
        return throttleIndex.during(during);
    }

    /** The most that the quota can have held one thread back in that time. */
    public long throttledNanos(Interval time) {
        return throttles(time).stream()
                .mapToLong(throttle -> Math.min(throttle.throttledNanos, throttle.overlap(time)))
                .sum();
    }

    public List<Pressure> pressures() {
        return Collections.unmodifiableList(pressures);
    }

    public List<Network> networks() {
        return Collections.unmodifiableList(networks);
    }
}
