package dev.bpfjfr.analysis.explain;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.model.JvmWait;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Samples;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Finds Java stacks for the parts that no event gives one, in JFR's samples and the agent's. */
final class Locator {
    /** JFR samples every 10 or 20 ms, and less often if there are many threads. Native code has no samples at all. */
    private static final long MOST_PER_SAMPLE_NANOS = 50_000_000;

    /** Stands for the JVM's waits for any lock. */
    static final Activity LOCK_WAIT =
            new Activity.Waiting(JvmWait.MONITOR_ENTER, CauseId.LOCK, null, null, null, false);

    private record Seen(RecordedThread thread, @Nullable String request, String stack) {}

    /** Waits of one kind, under a method, or else in the requests of a name, or else on a thread, or else anywhere. */
    private record Similar(
            Activity activity,
            @Nullable RecordedThread thread,
            @Nullable String request,
            @Nullable String caller) {
        boolean fits(Seen seen) {
            if (caller != null) {
                return seen.stack
                        .lines()
                        .anyMatch(frame -> JavaStacks.method(frame).equals(caller));
            }
            return request != null ? request.equals(seen.request) : thread == null || thread.equals(seen.thread);
        }
    }

    private final RecordingModel model;
    private final Map<Similar, Optional<String>> similar = new HashMap<>();

    /** How often each stack was seen in a wait of each kind. */
    private @Nullable Map<Activity, Map<Seen, Long>> stacksOfWaits;

    Locator(RecordingModel model) {
        this.model = model;
    }

    /** Splits CPU time by the methods of the window's samples. Their instants lie in waits, as JFR suspends the thread. */
    void addMethods(PartTree onCpu, long nanos, RecordedThread thread, Interval window) {
        List<String> stacks = model.samples().inJava(thread, window).stream()
                .map(Samples.Sample::stack)
                .filter(stack -> !stack.isEmpty())
                .toList();
        long each = Math.min(MOST_PER_SAMPLE_NANOS, nanos / Math.max(1, stacks.size()));
        stacks.stream()
                .collect(Collectors.groupingBy(
                        stack -> JavaStacks.method(requireNonNull(JavaStacks.innermostOutsideJdk(stack))),
                        LinkedHashMap::new,
                        Collectors.toList()))
                .forEach((method, inMethod) -> {
                    long share = each * inMethod.size();
                    onCpu.locate(commonest(inMethod), Part.Location.Of.PART, share)
                            .add(new Activity.Running(method), share, inMethod.size())
                            .estimated(share)
                            .locate(commonest(inMethod), Part.Location.Of.PART, share);
                });
    }

    /** A sample in a native method, taken while the thread was in this wait. */
    @Nullable
    String sampledIn(RecordedThread thread, Interval wait) {
        List<Samples.Sample> samples = model.samples().inNative(thread, wait);
        return samples.isEmpty() ? null : samples.get(samples.size() / 2).stack();
    }

    /** The commonest sample in a native method, of those taken in the time that no single wait covers. */
    @Nullable
    String sampledBetweenWaits(RecordedThread thread, Interval window, IntervalSet uncovered) {
        return commonest(stacks(model.samples().inNative(thread, window), uncovered));
    }

    /** The commonest stack of such waits in the whole recording. */
    @Nullable
    String ofSimilarWaits(Activity activity, RecordedThread thread, long instant, @Nullable String eventStack) {
        String caller = JavaStacks.innermostOutsideJdk(eventStack);
        String request = caller == null ? model.requests().nameAt(thread, instant) : null;
        Similar wanted = new Similar(
                activity,
                caller == null && request == null ? thread : null,
                request,
                caller == null ? null : JavaStacks.method(caller));
        return similar.computeIfAbsent(wanted, this::commonestOf).orElse(null);
    }

    @Nullable
    String usualIn(Activity activity, @Nullable String request) {
        return similar.computeIfAbsent(new Similar(activity, null, request, null), this::commonestOf)
                .orElse(null);
    }

    private Optional<String> commonestOf(Similar wanted) {
        Map<String, Long> counts = new TreeMap<>();
        stacksOfWaits().getOrDefault(wanted.activity, Map.of()).forEach((seen, count) -> {
            if (wanted.fits(seen)) {
                counts.merge(seen.stack, count, Long::sum);
            }
        });
        return Optional.ofNullable(PartTree.largest(counts)).map(Map.Entry::getKey);
    }

    private Map<Activity, Map<Seen, Long>> stacksOfWaits() {
        if (stacksOfWaits != null) {
            return stacksOfWaits;
        }
        Map<Activity, Map<Seen, Long>> found = new HashMap<>();
        BiConsumer<WaitKind, Seen> note =
                (kind, seen) -> found.computeIfAbsent(Activity.Stalled.of(kind), first -> new HashMap<>())
                        .merge(seen, 1L, Long::sum);
        model.samples()
                .inNative()
                .forEach((thread, samples) -> samples.forEach(sample -> model.listedWaits()
                        .during(thread, sample)
                        .forEach(wait -> note.accept(wait.kind(), seen(thread, sample, sample.stack())))));
        model.sampledWaits()
                .all()
                .forEach((thread, samples) ->
                        samples.forEach(sample -> note.accept(sample.kind(), seen(thread, sample, sample.stack()))));
        model.stalls()
                .filter(stall -> stall.javaStack() != null)
                .forEach(stall ->
                        note.accept(stall.kind(), seen(stall.thread(), stall, requireNonNull(stall.javaStack()))));
        // A thread can be queued or paused anywhere, so one such wait says nothing of another.
        found.keySet()
                .removeIf(activity -> Placement.isRunnable(activity.cause()) || Placement.isOnFutex(activity.cause()));
        model.threads()
                .waits()
                .forEach((thread, waits) -> waits.stream()
                        .filter(wait -> wait.stack() != null)
                        .forEach(wait -> Stream.of(
                                        wait.activity(), wait.isForExclusiveLock() ? LOCK_WAIT : wait.activity())
                                .distinct()
                                .forEach(activity -> found.computeIfAbsent(activity, first -> new HashMap<>())
                                        .merge(seen(thread, wait, requireNonNull(wait.stack())), 1L, Long::sum))));
        stacksOfWaits = found;
        return found;
    }

    private Seen seen(RecordedThread thread, Interval time, String stack) {
        return new Seen(thread, model.requests().nameAt(thread, time.middle()), stack);
    }

    private static List<String> stacks(List<Samples.Sample> samples, IntervalSet times) {
        return samples.stream()
                .filter(sample -> times.contains(sample.start()))
                .map(Samples.Sample::stack)
                .toList();
    }

    private static @Nullable String commonest(List<String> stacks) {
        Map.Entry<String, Long> most = PartTree.largest(
                stacks.stream().collect(Collectors.groupingBy(stack -> stack, TreeMap::new, Collectors.counting())));
        return most == null ? null : most.getKey();
    }
}
