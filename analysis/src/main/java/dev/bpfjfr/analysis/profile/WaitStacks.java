package dev.bpfjfr.analysis.profile;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.explain.Explainer;
import dev.bpfjfr.analysis.explain.PartPhrases;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.RequestSpan;
import dev.bpfjfr.analysis.model.Requests;
import dev.bpfjfr.analysis.model.SampledWaits;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.model.WaitTotals;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The waits of a segment with their stacks, each instant once. Stalls and the JVM's waits have their own. What the totals
 * hold beyond those goes under the usual stack of such waits. Waits for work are left out.
 */
public final class WaitStacks {
    private static final String SHORT = "[short waits]";
    private static final Set<CauseId> ON_FUTEX = Set.of(CauseId.THREAD, CauseId.LOCK, CauseId.SLEEP);

    /** A virtual thread has these waits without any thread that the kernel knows. */
    private static final Set<CauseId> UNMOUNTED = Set.of(CauseId.SOCKET, CauseId.CARRIER);

    /**
     * @param time when it was, which for short waits is longer than they were
     * @param isShort whether it adds up waits that have no event, and so has the stack of similar ones
     * @param request the name of the recorded request that it was in
     */
    public record Waited(
            Interval time,
            long nanos,
            CauseId cause,
            @Nullable String subject,
            boolean isShort,
            @Nullable String javaStack,
            @Nullable String kernelStack,
            @Nullable String request) {
        /** The frames that stand between its cause and its stack, outermost first. */
        public List<String> labels() {
            if (subject == null) {
                return isShort ? List.of(SHORT) : List.of();
            }
            return isShort ? List.of(subject, SHORT) : List.of(subject);
        }
    }

    /** What a stall and a total can be matched by. A short wait for a CPU may be put down to another process than a long one. */
    private record Target(CauseId cause, @Nullable String subject) {
        static Target of(Activity activity) {
            CauseId cause = activity.cause();
            return cause.equals(CauseId.RUN_QUEUE) || cause.equals(CauseId.CARRIER)
                    ? new Target(cause, null)
                    : new Target(cause, PartPhrases.subject(activity));
        }
    }

    private final RecordingModel model;
    private final Explainer explainer;
    private final Consumer<Waited> waits;
    private final Interval owned;

    /** How much of the totals of platform threads has been given out already. */
    private final Map<Target, Long> given = new HashMap<>();

    private WaitStacks(RecordingModel model, Explainer explainer, Consumer<Waited> waits) {
        this.model = model;
        this.explainer = explainer;
        CutStacks cut = new CutStacks(Stream.concat(
                model.stalls().map(Stall::javaStack),
                model.sampledWaits().all().values().stream()
                        .flatMap(List::stream)
                        .map(SampledWaits.Sample::stack)));
        this.waits = wait -> waits.accept(new Waited(
                wait.time,
                wait.nanos,
                wait.cause,
                wait.subject,
                wait.isShort,
                cut.complete(wait.javaStack),
                wait.kernelStack,
                wait.request));
        owned = model.segment().owned();
    }

    public static void of(RecordingModel model, Explainer explainer, Consumer<Waited> waits) {
        WaitStacks stacks = new WaitStacks(model, explainer, waits);
        model.stalls()
                .filter(stall -> !stall.idle() && stall.overlaps(stacks.owned))
                .forEach(stacks::addStall);
        model.threads().waits().forEach((thread, all) -> all.forEach(wait -> stacks.addJvmWait(thread, wait)));
        model.requests().spans().forEach((thread, all) -> all.forEach(span -> stacks.addRequest(thread, span)));
        model.requests().gaps().forEach(stacks::addGap);
        stacks.addTotals();
    }

    private void addStall(Stall stall) {
        Interval time = stall.clippedTo(owned);
        RecordedThread thread = Objects.requireNonNullElse(RecordingModel.mountedIn(stall), stall.thread());
        long nanos = asleep(stall, owned);
        given.merge(Target.of(stall.activity()), nanos, Long::sum);
        if (readsPipe(stall.activity()) && !model.requests().overlap(thread, stall)) {
            return;
        }
        waits.accept(new Waited(
                time,
                nanos,
                stall.activity().cause(),
                stall.subject(),
                false,
                stall.javaStack(),
                stall.kernelStack(),
                model.requests().nameAt(thread, time.middle())));
    }

    /** A series of sleeps has work between them. */
    private static long asleep(Stall stall, Interval time) {
        return (long) (stall.clippedTo(time).nanos() * (1 - stall.details().awakeShare()));
    }

    /** The kernel cannot tell a wait on a futex from one for work. The JVM can, and so can a request around it. */
    private void addJvmWait(RecordedThread thread, ThreadIntervals.Wait wait) {
        Activity.Waiting activity = wait.activity();
        boolean isIo = !activity.kind().isAsleepThroughout();
        if (!wait.overlaps(owned)
                || thread.belongsToAgent()
                || (isIo && model.coverage().has(WaitEvents.SUMMARY.name()))) {
            return;
        }
        Interval time = wait.clippedTo(owned);
        if (isIo || wait.isForExclusiveLock() || model.requests().overlap(thread, wait)) {
            long stalled = model.stalls(thread, time).stream()
                    .filter(stall -> !stall.idle())
                    .mapToLong(time::overlap)
                    .sum();
            String request = model.requests().nameAt(thread, time.middle());
            String stack =
                    wait.stack() == null && wait.isListed() ? explainer.usualStack(activity, request) : wait.stack();
            if (stalled < time.nanos()) {
                waits.accept(new Waited(
                        time,
                        time.nanos() - stalled,
                        activity.cause(),
                        PartPhrases.subject(activity),
                        wait.stack() == null && stack != null,
                        stack,
                        null,
                        request));
            }
        }
    }

    /** A request has the totals of its own span, which tell its short waits from those of other requests. */
    private void addRequest(RecordedThread thread, Requests.Named named) {
        RequestSpan span = named.span();
        if (Request.isInProgress(named.name())) {
            return;
        }
        Interval queued = span.inQueue().clippedTo(owned);
        if (queued.nanos() > 0 && !thread.isVirtual()) {
            waits.accept(new Waited(
                    queued,
                    queued.nanos(),
                    span.isTask() ? CauseId.EXECUTOR_QUEUE : CauseId.ACCEPT_QUEUE,
                    null,
                    false,
                    null,
                    null,
                    named.name()));
        }
        if (!model.owns(span)) {
            return;
        }
        Map<Target, Long> stalled = new HashMap<>();
        for (Stall stall : model.stalls(thread, span)) {
            if (!stall.idle()) {
                stalled.merge(Target.of(stall.activity()), asleep(stall, span), Long::sum);
            }
        }
        List<WaitTotal> all = Objects.requireNonNullElse(span.waits().get(), List.of());
        List<WaitTotal> totals = busy(all);
        Map<Target, Double> left = stalled.isEmpty() ? Map.of() : sharesLeft(totals, stalled);
        for (WaitTotal total : totals) {
            Activity activity = Activity.of(total);
            Target target = Target.of(activity);
            long nanos = (long) (total.nanos()
                    * left.getOrDefault(target, 1.0)
                    * model.coverage().shareInWindow(span));

            boolean isInTotals = !thread.isVirtual() || !UNMOUNTED.contains(target.cause);
            given.merge(target, isInTotals ? nanos : 0, Long::sum);
            addShort(span, nanos, activity, named.name());
        }
        addShortOnFutexes(
                thread, named, all.stream().filter(WaitStacks::isOnFutex).toList());
    }

    /** In a request these are no waits for work. The JVM's events have the long ones. */
    private void addShortOnFutexes(RecordedThread thread, Requests.Named span, List<WaitTotal> totals) {
        long all = totals.stream().mapToLong(WaitTotal::nanos).sum();
        long recorded = all == 0
                ? 0
                : model.threads().waits(thread, span).stream()
                        .filter(wait -> wait.activity().kind().isAsleepThroughout())
                        .mapToLong(span::overlap)
                        .sum();
        double share =
                (1 - (double) recorded / Math.max(1, all)) * model.coverage().shareInWindow(span);
        totals.forEach(total -> addShort(span, (long) (total.nanos() * share), Activity.of(total), span.name()));
    }

    private static boolean isOnFutex(WaitTotal total) {
        return ON_FUTEX.contains(total.kind().cause());
    }

    private void addGap(Requests.Gap gap) {
        Interval time = gap.time().clippedTo(owned);
        if (time.nanos() > 0 && !Request.isInProgress(gap.name())) {
            waits.accept(new Waited(
                    time, time.nanos(), CauseId.THREAD, "[asynchronous answer]", false, null, null, gap.name()));
        }
    }

    /** As for the rules, a thread that reads a pipe outside any request is there to wait for it. */
    private static boolean readsPipe(Activity activity) {
        return activity instanceof Activity.Stalled wait
                && wait.cause().equals(CauseId.PIPE)
                && wait.detail() == null
                && String.valueOf(wait.syscall()).startsWith("read");
    }

    private void addTotals() {
        List<WaitTotals.Period> periods = model.waitTotals().owned();
        Map<Target, Double> left = sharesLeft(
                periods.stream()
                        .flatMap(period -> busy(period.totals()).stream())
                        .toList(),
                given);
        for (WaitTotals.Period period : periods) {
            for (WaitTotal total : busy(period.totals())) {
                Activity activity = Activity.of(total);
                if (!readsPipe(activity)) {
                    addShort(
                            period,
                            (long) (total.nanos() * requireNonNull(left.get(Target.of(activity)))),
                            activity,
                            null);
                }
            }
        }
    }

    /** For each target of the totals, the share that has not been given out. A stall has its target even where they had no room. */
    private static Map<Target, Double> sharesLeft(List<WaitTotal> totals, Map<Target, Long> given) {
        Map<Target, Long> all = new HashMap<>();
        totals.forEach(total -> all.merge(Target.of(Activity.of(total)), total.nanos(), Long::sum));
        Map<Target, Long> taken = new HashMap<>(given);
        given.forEach((target, nanos) -> {
            if (!WaitKind.OTHER.equals(target.subject)) {
                taken.merge(
                        new Target(target.cause, WaitKind.OTHER),
                        Math.max(0, nanos - all.getOrDefault(target, 0L)),
                        Long::sum);
            }
        });
        Map<Target, Double> left = new HashMap<>();
        all.forEach((target, nanos) ->
                left.put(target, Math.max(0, 1 - (double) taken.getOrDefault(target, 0L) / Math.max(1, nanos))));
        return left;
    }

    private static List<WaitTotal> busy(List<WaitTotal> totals) {
        List<WaitTotal> busy = new ArrayList<>(totals);
        busy.removeIf(
                total -> total.kind().idle() || isOnFutex(total) || Activity.of(total) instanceof Activity.Unrecorded);
        return busy;
    }

    private void addShort(Interval time, long nanos, Activity activity, @Nullable String request) {
        if (nanos > 0) {
            waits.accept(new Waited(
                    time,
                    nanos,
                    activity.cause(),
                    PartPhrases.subject(activity),
                    true,
                    explainer.usualStack(activity, request),
                    null,
                    request));
        }
    }
}
