package dev.bpfjfr.jmc.explain;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.RecordedThread;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import dev.bpfjfr.jmc.explain.Breakdown.Part;
import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Pauses;
import dev.bpfjfr.jmc.stalls.Span;
import dev.bpfjfr.jmc.stalls.Stall;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IDisplayable;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;

/**
 * Breaks events down. An instant that several events cover goes to the first of: a stall, a wait that the JVM recorded
 * on the thread, a pause of the JVM, a wait for work.
 */
public final class Explainer {
    private record Timed(Row event, long start, long end) implements Span {
        static Timed of(Row event) {
            return new Timed(event, event.startTime(), event.startTime() + event.duration());
        }
    }

    private static final Set<String> COMMON_FIELDS = Set.of(
            "startTime",
            "duration",
            "kernelStack",
            "javaStack",
            "osThreadId",
            "osThreadName",
            "processId",
            "stalledMicros");

    /** Less than this may be no more than the summaries' rounding. */
    private static final long SURELY_ASLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final Evidence evidence;
    private final Map<RecordedThread, List<Stall>> stallsByThread;
    private final List<Stall> ofVirtualThreads;
    private final Map<String, Map<RecordedThread, List<Timed>>> eventsByThread = new LinkedHashMap<>();
    private final List<String> blindSpots;
    private final boolean seesStalls;

    public Explainer(Evidence evidence) {
        this.evidence = evidence;
        stallsByThread = evidence.stalls().all().collect(Collectors.groupingBy(Stall::thread));
        ofVirtualThreads = evidence.stalls()
                .all()
                .filter(stall -> stall.event().text("virtualThread") != null)
                .toList();
        List<String> reasons = Arrays.stream(Cause.values())
                .map(cause -> evidence.coverage().blindSpot("stalls", cause.type()))
                .filter(Objects::nonNull)
                .toList();
        seesStalls = reasons.size() < Cause.values().length;
        blindSpots = reasons.stream().distinct().toList();
    }

    /** What holds for every breakdown of this recording. */
    public List<String> caveats() {
        Stream<String> lost = evidence.coverage().losses().stream()
                .filter(loss ->
                        loss.source().startsWith("stalls") || loss.source().startsWith("kernel."))
                .map(loss -> "Records of " + Words.name(loss.source()) + " were lost, so some stalls may be missing.");
        List<String> caveats =
                new ArrayList<>(Stream.concat(blindSpots.stream().map(reason -> "Stalls are missing. " + reason), lost)
                        .toList());
        if (evidence.coverage().has("jdk.DataLoss")) {
            caveats.add("Flight Recorder lost events, so some stalls and waits may be missing.");
        }
        if (seesStalls && !evidence.coverage().has("kernel.ThreadSummary")) {
            caveats.add("Without kernel.ThreadSummary, a wait for work, as in a selector, passes for running.");
        }
        return caveats;
    }

    public Breakdown explain(Row row) {
        Timed event = Timed.of(row);
        RecordedThread thread = row.thread();
        Ledger ledger = new Ledger(event);
        List<String> notes = new ArrayList<>();
        List<Part> parts = new ArrayList<>();
        boolean watched = seesStalls && evidence.coverage().ranThrough("stalls", event.start, event.end);
        if (seesStalls && !watched) {
            notes.add("The agent did not report that it was watching for stalls all that time.");
        }
        long asleep = 0;
        if (Pauses.isPause(row)) {
            bookPause(event, ledger, notes);
        } else if (thread == null) {
            notes.add("It has no thread, so no stall can be matched with it.");
            watched = false;
        } else {
            long stalled = bookThread(event, thread, ledger);
            if (thread.isVirtual()) {
                notes.add(
                        "It ran on a virtual thread: its wait for a carrier, and stalls that do not name it, are unseen.");
                watched = false;
            } else if (watched) {
                asleep = surelyAsleep(event, thread, ledger.unbooked() + stalled, ledger.unbooked());
            }
        }
        if (ledger.unbooked() > asleep) {
            String rest = watched ? "running or under the threshold" : "not accounted for";
            parts.add(new Part(rest, ledger.unbooked() - asleep));
        }
        if (asleep > 0) {
            parts.add(new Part("asleep in waits that no event records", asleep));
        }
        parts.addAll(ledger.parts());
        return new Breakdown(
                event.start,
                event.nanos(),
                thread == null ? null : Words.name(thread.name()),
                fields(row),
                parts,
                notes);
    }

    private void bookPause(Timed pause, Ledger ledger, List<String> notes) {
        List<Stall> stalls = evidence.pauses().stallsIn(pause);
        for (Stall stall : stalls) {
            String who = stall.thread().name().replaceFirst("^(GC Thread|\\w+Worker\\w*)#.*", "a GC thread");
            ledger.book(stall, "with " + Words.name(who) + " " + stall.description());
        }
        if (!stalls.isEmpty()) {
            notes.add("Time counts as stalled while any thread that the pause needed was; others may have worked on.");
        }
    }

    /** Returns the time that went to stalls. */
    private long bookThread(Timed event, RecordedThread thread, Ledger ledger) {
        String ownType = event.event.type().getIdentifier();
        List<Stall> stalls = (thread.isVirtual()
                        ? ofVirtualThreads.stream().filter(stall -> wasMounted(thread, stall))
                        : stallsByThread.getOrDefault(thread, List.of()).stream())
                .filter(event::overlaps)
                .sorted(Comparator.comparingLong(Stall::nanos).reversed())
                .toList();
        stalls.stream().filter(stall -> !stall.idle()).forEach(stall -> ledger.book(stall, stall.description()));
        long stalled = event.nanos() - ledger.unbooked();
        for (JvmWait kind : JvmWait.values()) {
            if (!kind.type().equals(ownType)) {
                during(event, thread, kind.type())
                        .forEach(wait -> ledger.book(wait, kind.type(), kind.describe(wait.event)));
            }
        }
        if (thread.javaId() > 0) {
            for (Pauses.Pause pause : evidence.pauses().during(event)) {
                ledger.book(pause, pause.kind().type(), "in " + pause.description());
            }
        }
        stalls.stream().filter(Stall::idle).forEach(stall -> ledger.book(stall, stall.description()));
        for (JvmWait kind : JvmWait.ASLEEP) {
            if (kind.type().equals(ownType)) {
                ledger.book(event, ownType, kind.describe(event.event));
            }
        }
        return stalled;
    }

    private static boolean wasMounted(RecordedThread virtual, Stall stall) {
        return String.valueOf(stall.event().text("virtualThread")).endsWith("#" + virtual.javaId());
    }

    /**
     * A long wait for work has no event, and must not pass for running. The thread's summaries limit how much of the
     * event it can have spent on anything else.
     */
    private long surelyAsleep(Timed event, RecordedThread thread, long busyOrAsleep, long unbooked) {
        List<Timed> periods = during(event, thread, "kernel.ThreadSummary").toList();
        if (periods.stream().noneMatch(period -> period.end >= event.end)) {
            return 0;
        }
        long busyAtMost = periods.stream()
                .map(Timed::event)
                .mapToLong(period -> period.numberOr("onCpuTime", period.duration())
                        + period.numberOr("runQueueTime", period.duration())
                        + period.numberOr("blockedTime", period.duration())
                        - period.numberOr("idleTime", 0))
                .sum();
        long asleep = Math.min(unbooked, busyOrAsleep - busyAtMost);
        return asleep >= SURELY_ASLEEP_NANOS ? asleep : 0;
    }

    private Stream<Timed> during(Span span, RecordedThread thread, String type) {
        return eventsByThread.computeIfAbsent(type, this::groupByThread).getOrDefault(thread, List.of()).stream()
                .filter(span::overlaps);
    }

    private Map<RecordedThread, List<Timed>> groupByThread(String type) {
        Map<RecordedThread, List<Timed>> grouped = new LinkedHashMap<>();
        evidence.rows(type).forEach(event -> {
            RecordedThread thread = event.thread();
            if (thread != null) {
                grouped.computeIfAbsent(thread, first -> new ArrayList<>()).add(Timed.of(event));
            }
        });
        return grouped;
    }

    private static Map<String, String> fields(Row event) {
        Map<String, String> fields = new LinkedHashMap<>();
        event.type().getAccessorKeys().keySet().forEach(key -> {
            String text = COMMON_FIELDS.contains(key.getIdentifier()) ? null : show(event.value(key.getIdentifier()));
            if (text != null) {
                fields.put(key.getIdentifier(), text);
            }
        });
        return fields;
    }

    private static @Nullable String show(@Nullable Object value) {
        if (value instanceof IQuantity quantity) {
            if (quantity.longValue() == Long.MIN_VALUE || Double.isNaN(quantity.doubleValue())) {
                return null;
            } else if (UnitLookup.TIMESPAN.equals(quantity.getType())) {
                return Words.duration(quantity.doubleValueIn(UnitLookup.NANOSECOND));
            }
            return UnitLookup.NUMBER.equals(quantity.getType())
                    ? quantity.numberValue().toString()
                    : quantity.displayUsing(IDisplayable.AUTO).replace('\u00a0', ' ');
        }
        return value instanceof String || value instanceof Number || value instanceof Boolean ? value.toString() : null;
    }
}
