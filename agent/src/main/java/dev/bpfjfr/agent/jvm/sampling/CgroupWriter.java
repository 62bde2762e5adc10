package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.linux.proc.Cgroup;
import dev.bpfjfr.protocol.catalog.ContainerEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.TimeUnit;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/** Writes how the JVM's own cgroup was throttled, and what it lacked of memory and storage. */
final class CgroupWriter {
    private static final int KEPT_STRETCHES = 32;

    /** A limit can be changed at any time, and the process moved. */
    private static final long LOOK_NANOS = TimeUnit.SECONDS.toNanos(5);

    private record Stretch(long start, long end, long throttledNanos) {}

    private record Pressure(
            String group,
            @Nullable Long memory,
            @Nullable Long io,
            boolean hostWide,
            @Nullable Long limitHits) {}

    private final EventRelay.Type throttleType;
    private final EventRelay.Type pressureType;
    private final Deque<Stretch> stretches = new ArrayDeque<>();
    private Cgroup.@Nullable Quota quota;
    private Cgroup.@Nullable Throttling throttling;
    private @Nullable Cgroup ofMemory;
    private @Nullable Cgroup withPressure;
    private Pressure pressure;
    private long lookedAt;
    private long throttlingAt;
    private long pressureAt;

    CgroupWriter(EventRelay relay) {
        throttleType = relay.declare(ContainerEvents.THROTTLE);
        pressureType = relay.declare(ContainerEvents.PRESSURE);
        restart();
    }

    /** The time until now is not to be written. */
    void restart() {
        quota = null;
        look();
        pressure = readPressure();
        pressureAt = System.nanoTime();
    }

    private void look() {
        lookedAt = System.nanoTime();
        Cgroup ofCpu = Cgroup.own("cpu");
        Cgroup.Quota found = ofCpu == null ? null : ofCpu.quota();
        if (found != null && (quota == null || !quota.group().equals(found.group()))) {
            throttling = found.group().throttling();
            throttlingAt = lookedAt;
        }
        quota = found;
        ofMemory = Cgroup.own("memory");
        // Version 1 has no pressure files, but the process may be in a hierarchy of version 2 as well.
        Cgroup unified = Cgroup.own("");
        withPressure = unified != null && unified.hasPressure() ? unified : null;
    }

    /** The kernel counts a throttled stretch as it ends. The more often this is called, the better that is placed. */
    void checkThrottling() {
        Cgroup.Throttling before = throttling;
        Cgroup.Throttling now = quota == null ? null : quota.group().throttling();
        long time = System.nanoTime();
        if (quota != null && before != null && now != null && now.nanos() > before.nanos()) {
            long nanos = now.nanos() - before.nanos();
            // A quota holds back one CPU at a time, so the sampler may have run meanwhile.
            long start = Math.min(throttlingAt, time - Math.min(nanos, quota.periodNanos()));
            start = stretches.isEmpty() ? start : Math.max(start, stretches.getLast().end);
            stretches.add(new Stretch(start, time, nanos));
            if (stretches.size() > KEPT_STRETCHES) {
                stretches.remove();
            }
            RecordWriter record = new RecordWriter(ContainerEvents.THROTTLE)
                    .set(ContainerEvents.CGROUP, quota.group().name())
                    .set(ContainerEvents.THROTTLED_TIME, nanos)
                    .set(ContainerEvents.THROTTLED_PERIODS, now.periods() - before.periods())
                    .set(ContainerEvents.QUOTA, quota.nanos())
                    .set(ContainerEvents.QUOTA_PERIOD, quota.periodNanos());
            throttleType.commit(start, time - start, record.finish());
            throttling = now;
        }
        throttling = throttling == null ? now : throttling;
        throttlingAt = time;
    }

    /** How much of a recent time lay in throttled stretches. */
    long throttledNanos(long start, long end) {
        return stretches.stream()
                .mapToLong(stretch -> Math.max(
                        0,
                        Math.min(stretch.throttledNanos, Math.min(end, stretch.end) - Math.max(start, stretch.start))))
                .sum();
    }

    @Nullable
    String throttledGroup() {
        return quota == null ? null : quota.group().name();
    }

    void eachSecond() {
        long time = System.nanoTime();
        if (time - lookedAt >= LOOK_NANOS) {
            look();
        }
        Pressure now = readPressure();
        if (now.group.equals(pressure.group) && now.hostWide == pressure.hostWide && !now.equals(pressure)) {
            RecordWriter record = new RecordWriter(ContainerEvents.PRESSURE)
                    .set(ContainerEvents.CGROUP, now.group)
                    .set(ContainerEvents.MEMORY_TIME, growth(pressure.memory, now.memory))
                    .set(ContainerEvents.IO_TIME, growth(pressure.io, now.io))
                    .set(ContainerEvents.HOST_WIDE, now.hostWide)
                    .set(ContainerEvents.MEMORY_LIMIT_HITS, growth(pressure.limitHits, now.limitHits));
            pressureType.commit(pressureAt, time - pressureAt, record.finish());
        }
        pressure = now;
        pressureAt = time;
    }

    private Pressure readPressure() {
        Cgroup own = withPressure;
        Function<String, @Nullable Long> stalled = own == null ? Cgroup::hostPressure : own::pressure;
        return new Pressure(
                own != null ? own.name() : ofMemory != null ? ofMemory.name() : "/",
                stalled.apply("memory"),
                stalled.apply("io"),
                own == null,
                ofMemory == null ? null : ofMemory.memoryLimitHits());
    }

    /** A counter of version 1 can be reset. */
    private static @Nullable Long growth(@Nullable Long before, @Nullable Long after) {
        return before == null || after == null || after < before ? null : after - before;
    }
}
