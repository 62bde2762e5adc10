package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.withinPercentage;

import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import jdk.jfr.consumer.RecordedEvent;

/** Compares the stalls in a recording with what a workload says that it planted. */
public record Stalled(Recorded recorded) {
    public static final List<String> TYPES = List.of(
            "kernel.RunQueueWait",
            "kernel.CpuThrottle",
            "kernel.PageFault",
            "kernel.Blocked",
            "kernel.MemoryReclaim",
            "kernel.Stopped");

    public List<RecordedEvent> all() {
        return TYPES.stream()
                .flatMap(type -> recorded.events(type).stream())
                .sorted(Comparator.comparing(RecordedEvent::getStartTime))
                .toList();
    }

    public List<RecordedEvent> planted(String thread) {
        List<RecordedEvent> planted = recorded.on(thread, "test.Planted");
        assertThat(planted).as("what was planted on " + thread).isNotEmpty();
        return planted;
    }

    /** The stalls of the event's thread that overlap it. */
    public List<RecordedEvent> during(RecordedEvent planted, String type) {
        return recorded.on(Recorded.threadName(planted), type).stream()
                .filter(stall -> stall.getStartTime().isBefore(planted.getEndTime())
                        && stall.getEndTime().isAfter(planted.getStartTime()))
                .toList();
    }

    public static long nanos(List<RecordedEvent> events) {
        return events.stream().mapToLong(event -> event.getDuration().toNanos()).sum();
    }

    public static long total(List<RecordedEvent> events, String field) {
        return events.stream().mapToLong(event -> event.getLong(field)).sum();
    }

    /** With its line, which only the frame that was interrupted may lack. */
    public static boolean hasFrame(RecordedEvent stall, String method) {
        List<String> frames =
                String.valueOf(stall.getString("javaStack")).lines().toList();
        return frames.get(0).endsWith("." + method)
                || frames.stream().anyMatch(frame -> frame.matches(".*\\." + method + ":[1-9]\\d*"));
    }

    /** Whether a stall of that type accounts for a jump that a spinning thread saw in its clock, to within a tenth. */
    private RecordedEvent stallOfGap(RecordedEvent gap, String type) {
        long length = gap.getLong("nanos");
        Instant middle = gap.getEndTime().minusNanos(length / 2);
        return recorded.on(Recorded.threadName(gap), type).stream()
                .filter(stall -> stall.getStartTime().isBefore(middle)
                        && stall.getEndTime().isAfter(middle))
                .filter(stall -> Math.abs(stall.getDuration().toNanos() - length) < length / 10)
                .findFirst()
                .orElse(null);
    }

    /** The stalls behind a spinning thread's gaps. A few gaps have other causes, such as a safepoint or the hypervisor. */
    public List<RecordedEvent> ofGaps(String thread, String type) {
        List<RecordedEvent> gaps =
                planted(thread).stream().filter(gap -> gap.getLong("nanos") > 0).toList();
        List<RecordedEvent> stalls = gaps.stream()
                .map(gap -> stallOfGap(gap, type))
                .filter(Objects::nonNull)
                .toList();
        assertThat(stalls.size())
                .as(
                        "gaps that are a %s, of %s",
                        type, gaps.stream().map(gap -> gap.getLong("nanos")).toList())
                .isGreaterThanOrEqualTo(gaps.size() * 17 / 20);
        assertThat(stalls)
                .allSatisfy(stall ->
                        assertThat(stall.getString("kernelStack")).isNotBlank().doesNotContain("0x"));
        assertThat(stalls)
                .as("stalls with a Java stack")
                .filteredOn(stall -> stall.getString("javaStack") != null)
                .hasSizeGreaterThan(stalls.size() / 2)
                .allMatch(stall -> hasFrame(stall, "spinThroughGaps"));
        return stalls;
    }

    /** Each of the thread's planted waits is one stall, which with the queueing after it is all the time off the CPU. */
    public void assertWaits(String thread, String syscall, String kernelFrame, String javaFrame) {
        assertThat(nanos(waits(thread, syscall, kernelFrame, javaFrame)))
                .isCloseTo(asleep(planted(thread)), withinPercentage(10));
    }

    /** The stalls behind the thread's planted waits, checked for all but their length. */
    public List<RecordedEvent> waits(String thread, String syscall, String kernelFrame, String javaFrame) {
        List<RecordedEvent> stalls = new ArrayList<>();
        for (RecordedEvent planted : planted(thread)) {
            during(planted, "kernel.Blocked").stream()
                    .filter(stall -> planted.getString("target").equals(stall.getString("target")))
                    .forEach(stalls::add);
        }
        // A thread that was queued for most of a wait may have slept for less than the threshold.
        int surelyLong = (int) planted(thread).stream()
                .filter(wait -> asleep(List.of(wait)) > 15_000_000)
                .count();
        assertThat(stalls)
                .as("stalls of " + thread)
                .hasSizeBetween(surelyLong, planted(thread).size())
                .isNotEmpty()
                .allSatisfy(stall -> {
                    assertThat(stall.getString("syscall")).isEqualTo(syscall);
                    assertThat(stall.getString("kernelStack").lines()).anyMatch(frame -> frame.contains(kernelFrame));
                    assertThat(stall.getInt("sleepCount")).isOne();
                    assertThat(stall.getBoolean("idle")).isFalse();
                });
        assertThat(stalls)
                .filteredOn(stall -> stall.getString("javaStack") != null)
                .hasSizeGreaterThanOrEqualTo(Math.max(1, stalls.size() * 9 / 10))
                .allMatch(stall -> hasFrame(stall, javaFrame));
        return stalls;
    }

    /** By the workload's clock and the scheduler's statistics. */
    public static long asleep(List<RecordedEvent> planted) {
        return nanos(planted) - total(planted, "onCpu") - total(planted, "queued");
    }

    public void assertNoOverlap() {
        Map<Integer, Instant> ends = new HashMap<>();
        for (RecordedEvent stall : all()) {
            Instant previous = ends.put(stall.getInt("osThreadId"), stall.getEndTime());
            // Each chunk ties JFR's ticks to the wall clock anew, so times can differ a little between chunks.
            assertThat(previous == null || !previous.minusMillis(1).isAfter(stall.getStartTime()))
                    .as("%s starts after %s", stall, previous)
                    .isTrue();
        }
        assertThat(ends).isNotEmpty();
    }
}
