package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.analysis.model.Pauses.Pause;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Estimates the stalls of pauses without BPF. No Java thread can sample in a pause, but the VM thread and the GC's workers
 * run only then, so their totals around it show how long they were queued, and how long all of them slept.
 */
final class PauseEstimates implements EventSink {
    private static final Pattern RUNS_ONLY_IN_PAUSES = Pattern.compile("VM Thread|GC Thread#|RuntimeWorker");
    private static final long SHORTEST_NANOS = StallCause.DEFAULT_THRESHOLD.toNanos();

    /** Fewer faults than would take so long each do not explain a sleep. */
    private static final long SLOW_FAULT_NANOS = 20_000_000;

    private record Totals(
            RecordedThread thread, long start, long end, long onCpuNanos, long runQueueNanos, long majorFaults)
            implements Interval {}

    private final List<Totals> all = new ArrayList<>();

    @Override
    public Consumer<Event> forType(String type) {
        return type.equals(KernelEvents.THREAD_SUMMARY.name()) ? this::add : IGNORE;
    }

    /** Only the summaries that are read for pauses have major faults. */
    private void add(Event event) {
        RecordedThread thread = event.thread();
        Long faults = event.number(KernelEvents.MAJOR_FAULTS);
        if (thread != null && faults != null) {
            all.add(new Totals(
                    thread,
                    event.start(),
                    event.end(),
                    event.numberOr(KernelEvents.ON_CPU_TIME, 0),
                    event.numberOr(KernelEvents.RUN_QUEUE_TIME, 0),
                    faults));
        }
    }

    /** When in its pause a stall lay is not known. Queueing is put at the start, and sleep at the end. */
    List<Stall> stallsIn(List<Pause> pauses, ContainerCounters counters) {
        IntervalIndex<Totals> totals = new IntervalIndex<>(all);
        IntervalIndex<Pause> index = new IntervalIndex<>(pauses);
        List<Stall> stalls = new ArrayList<>();
        for (Pause pause : pauses) {
            if (pause.nanos() >= SHORTEST_NANOS && pause.activity().kind() != PauseKind.REACHING_SAFEPOINT) {
                List<Totals> around = totals.during(pause);
                addQueueing(pause, around, index, counters, stalls);
                addSleep(pause, around, index, stalls);
            }
        }
        return stalls;
    }

    private static void addQueueing(
            Pause pause,
            List<Totals> around,
            IntervalIndex<Pause> pauses,
            ContainerCounters counters,
            List<Stall> stalls) {
        for (Totals totals : around) {
            long paused =
                    pauses.during(totals).stream().mapToLong(totals::overlap).sum();
            long nanos =
                    (long) (Math.min(1, (double) totals.runQueueNanos / Math.max(1, paused)) * pause.overlap(totals));
            if (nanos >= SHORTEST_NANOS
                    && RUNS_ONLY_IN_PAUSES.matcher(totals.thread.name()).lookingAt()) {
                boolean isThrottled = 2 * counters.throttledNanos(pause) > nanos;
                stalls.add(stall(
                        totals.thread,
                        pause.start(),
                        nanos,
                        isThrottled ? CauseId.THROTTLE : CauseId.RUN_QUEUE,
                        isThrottled ? counters.throttles(pause).get(0).cgroup() : null));
            }
        }
    }

    /** Even if the threads ran one after the other, they cannot have filled more of a period's pauses than their totals. */
    private static void addSleep(Pause pause, List<Totals> around, IntervalIndex<Pause> pauses, List<Stall> stalls) {
        Totals ofVm = around.stream()
                .filter(totals -> Pauses.isVmThread(totals.thread) && totals.contains(pause.middle()))
                .findFirst()
                .orElse(null);
        if (ofVm == null) {
            return;
        }
        long busy = around.stream()
                .mapToLong(totals -> totals.onCpuNanos + totals.runQueueNanos)
                .sum();
        long paused = pauses.during(ofVm).stream()
                .filter(each -> each.activity().kind() != PauseKind.REACHING_SAFEPOINT)
                .mapToLong(Pause::nanos)
                .sum();
        long nanos = (long) ((1 - (double) busy / paused) * pause.nanos());
        if (nanos >= SHORTEST_NANOS) {
            Totals faulted = Collections.max(around, Comparator.comparingLong(Totals::majorFaults));
            boolean hasFaults = faulted.majorFaults * SLOW_FAULT_NANOS >= nanos;
            stalls.add(stall(
                    hasFaults ? faulted.thread : ofVm.thread,
                    pause.end() - nanos,
                    nanos,
                    hasFaults ? CauseId.PAGE_FAULT : CauseId.UNKNOWN,
                    null));
        }
    }

    private static Stall stall(RecordedThread thread, long start, long nanos, CauseId cause, @Nullable String subject) {
        Activity.Stalled activity = Activity.Stalled.of(new WaitKind(cause, subject, null, null, false, false));
        return new Stall(thread, start, start + nanos, 0, false, Stall.Details.ofTotal(activity, nanos, true));
    }
}
