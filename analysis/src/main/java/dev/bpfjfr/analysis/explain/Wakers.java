package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.ListedWaits.Listed;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.SampledWaits;
import dev.bpfjfr.analysis.model.ThreadIntervals.Wait;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds whom a thread waited for, at each instant of one of the JVM's waits. */
public final class Wakers {
    /** A stretch of a wait that one other thread is answerable for. */
    public record Turn(RecordedThread thread, long start, long end) implements Interval {}

    private record Waiter(RecordedThread thread, Wait event) {}

    private static final int LONGEST_CONVOY = 1000;
    private static final long MILLISECOND = 1_000_000;

    private final RecordingModel model;

    /** The waits for each exclusive lock, by its address and their end. */
    private @Nullable Map<Long, NavigableMap<Long, Waiter>> waiters;

    public Wakers(RecordingModel model) {
        this.model = model;
    }

    /** HotSpot has a thread that waits for a monitor look again after 1 ms, then 8 ms, and so on. */
    static boolean isRecheck(Listed sleep) {
        long millis = sleep.nanos() / MILLISECOND;
        return sleep.kind().cause().equals(CauseId.SLEEP) && (millis == 1 || millis == 8);
    }

    /** The wait, with what the listed sleeps inside it show of how it ended. */
    static Activity.Waiting activityOf(RecordingModel model, RecordedThread thread, Wait wait) {
        Activity.Waiting activity = wait.activity();
        List<Listed> sleeps = sleepsIn(wait, model.listedWaits().during(thread, wait));
        if (activity.timedOut() || !hasWakers(activity.kind())) {
            return activity;
        } else if (sleeps.isEmpty()) {
            return unparkOf(model, thread, wait) == null ? activity : activity.woken();
        }
        boolean expired = activity.kind() == JvmWait.PARK
                && sleeps.stream().noneMatch(sleep -> isWakeUp(sleep, wait))
                && sleeps.stream().anyMatch(sleep -> sleep.kind().cause().equals(CauseId.SLEEP));
        return expired ? activity.expired() : activity.woken();
    }

    private static SampledWaits.@Nullable Unpark unparkOf(RecordingModel model, RecordedThread thread, Wait wait) {
        return wait.activity().kind() == JvmWait.PARK ? model.sampledWaits().unparkOf(thread, wait) : null;
    }

    private static boolean hasWakers(JvmWait kind) {
        return kind == JvmWait.MONITOR_ENTER || kind == JvmWait.MONITOR_WAIT || kind == JvmWait.PARK;
    }

    private static List<Listed> sleepsIn(Wait wait, List<Listed> listed) {
        return listed.stream()
                .filter(sleep -> Placement.isOnFutex(sleep.kind().cause()) && wait.contains(sleep.middle()))
                .toList();
    }

    /**
     * After its timeout or its waker, a thread can sleep once more: on the condition's mutex, or until a pause is over. A
     * park therefore ends with its first long sleep, and the VM thread hands no monitor on.
     */
    private static boolean isWakeUp(Listed sleep, Wait wait) {
        RecordedThread waker = sleep.waker();
        return waker != null
                && (wait.activity().kind() == JvmWait.PARK
                        ? 2 * (sleep.start() - wait.start()) < wait.nanos()
                        : waker.javaId() > 0);
    }

    /** They do not overlap. Empty for a wait that timed out, or whose waker is not known. */
    public List<Turn> turns(RecordedThread thread, Wait wait) {
        List<Turn> turns = new ArrayList<>();
        for (Turn last : lastHolders(thread, wait)) {
            addConvoy(last, wait, thread, turns);
        }
        return turns;
    }

    /** The thread that ended the wait, if that is known. */
    public @Nullable RecordedThread lastOf(RecordedThread thread, Wait wait) {
        List<Turn> turns = lastHolders(thread, wait);
        return turns.isEmpty() ? null : turns.get(turns.size() - 1).thread;
    }

    /** A thread that is woken may find the lock taken again, so one wait can have several wakers. */
    private List<Turn> lastHolders(RecordedThread thread, Wait wait) {
        List<Turn> turns = new ArrayList<>();
        if (wait.activity().timedOut() || !hasWakers(wait.activity().kind())) {
            return turns;
        }
        long from = wait.start();
        for (Listed sleep : sleepsIn(wait, model.listedWaits().during(thread, wait))) {
            if (isWakeUp(sleep, wait) && sleep.end() > from) {
                turns.add(new Turn(requireNonNull(sleep.waker()), from, sleep.end()));
                from = sleep.end();
            }
        }
        SampledWaits.Unpark unpark = turns.isEmpty() ? unparkOf(model, thread, wait) : null;
        if (unpark != null) {
            return List.of(new Turn(unpark.waker(), from, unpark.time()));
        }
        RecordedThread releaser = wait.releaser();
        if (releaser != null && from < wait.end()) {
            turns.add(new Turn(releaser, from, wait.end()));
        }
        return turns;
    }

    /**
     * The last holder may have spent most of the time waiting for the same lock. Until it got it, its own waker counts. It may
     * also have come late and gone ahead of the queue, so any thread's wait for an exclusive lock shows an earlier holder.
     */
    private void addConvoy(Turn last, Wait wait, RecordedThread waiter, List<Turn> turns) {
        Turn turn = last;
        for (int hops = 0; hops < LONGEST_CONVOY && !turn.thread.equals(waiter); hops++) {
            Turn earlier = turnBefore(turn, wait);
            turns.add(earlier == null ? turn : new Turn(turn.thread, earlier.end, turn.end));
            if (earlier == null) {
                return;
            }
            turn = earlier;
        }
    }

    private @Nullable Turn turnBefore(Turn turn, Wait wait) {
        Map.Entry<Long, Waiter> latest = wait.isForExclusiveLock()
                ? waiters()
                        .getOrDefault(wait.address(), Collections.emptyNavigableMap())
                        .lowerEntry(turn.end)
                : null;
        return Stream.concat(
                        model.threads().waits(turn.thread, turn).stream().map(own -> new Waiter(turn.thread, own)),
                        Stream.ofNullable(latest).map(Map.Entry::getValue))
                .filter(other -> other.event.hasSameObjectAs(wait) || mayHaveMoved(other.event, wait))
                .flatMap(other -> lastHolders(other.thread, other.event).stream())
                .filter(earlier -> earlier.end > turn.start && earlier.end < turn.end)
                .max(Comparator.comparingLong(Turn::end))
                .map(earlier -> new Turn(earlier.thread, turn.start, earlier.end))
                .orElse(null);
    }

    /** A park has the address of its lock as of its end, and a GC may change that. */
    private boolean mayHaveMoved(Wait earlier, Wait wait) {
        return wait.isForExclusiveLock()
                && wait.activity().kind() == JvmWait.PARK
                && earlier.activity().equals(wait.activity())
                && classOf(earlier).equals(classOf(wait))
                && !model.pauses()
                        .during(new Interval.Span(earlier.end(), wait.end()))
                        .isEmpty();
    }

    private static String classOf(Wait wait) {
        String frame = String.valueOf(JavaStacks.innermostOutsideJdk(wait.stack()));
        return frame.substring(0, frame.lastIndexOf('.') + 1);
    }

    private Map<Long, NavigableMap<Long, Waiter>> waiters() {
        if (waiters != null) {
            return waiters;
        }
        Map<Long, NavigableMap<Long, Waiter>> found = new HashMap<>();
        model.threads()
                .waits()
                .forEach((thread, waits) -> waits.stream()
                        .filter(wait -> wait.isForExclusiveLock() && wait.address() != 0)
                        .forEach(wait -> found.computeIfAbsent(wait.address(), first -> new TreeMap<>())
                                .put(wait.end(), new Waiter(thread, wait))));
        waiters = found;
        return found;
    }

    /** Without BPF a lock's earlier holders are often unknown. The last held nothing while it was idle in its pool. */
    Interval sinceIdle(RecordedThread holder, Interval time) {
        if (!model.coverage().isSampled(time)) {
            return time;
        }
        long idleUntil = model.threads().waits(holder, time).stream()
                .filter(wait -> JavaStacks.fetchesWork(wait.stack()))
                .mapToLong(wait -> Math.min(wait.end(), time.end()))
                .max()
                .orElse(time.start());
        return new Interval.Span(idleUntil, time.end());
    }

    /**
     * The part of a time in which a thread can have held what the waiter wanted. If both serve the same requests, it held
     * nothing before it last waited for work.
     */
    Interval sinceLastTask(RecordedThread waiter, RecordedThread holder, Interval time) {
        if (!model.requests().areServedByBoth(waiter, holder)) {
            return time;
        }
        long lastWork = model.requests().during(holder, time).stream()
                .mapToLong(Interval::end)
                .max()
                .orElse(time.start());
        long idleUntil = Stream.<Interval>concat(
                        model.threads().waits(holder, time).stream()
                                .filter(wait -> wait.activity().cause().equals(CauseId.THREAD)),
                        model.listedWaits().during(holder, time).stream()
                                .filter(wait -> wait.kind().cause().equals(CauseId.THREAD)))
                .filter(wait -> wait.end() < lastWork && !model.requests().overlap(holder, wait))
                .mapToLong(Interval::end)
                .max()
                .orElse(time.start());
        return new Interval.Span(Math.max(time.start(), idleUntil), time.end());
    }
}
