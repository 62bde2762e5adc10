package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalSet;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Request;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.ArrayList;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Breaks events down. One thread at a time may use it. */
public final class Explainer {
    /** Less than this may be no more than the summaries' rounding. */
    private static final long SURELY_ASLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private final RecordingModel model;
    private final Wakers wakers;
    private final Estimator estimator;
    private final Locator locator;

    private final boolean seesStalls;
    private final IdentityHashMap<Request, Breakdown> requests = new IdentityHashMap<>();

    public Explainer(RecordingModel model) {
        this.model = model;
        wakers = new Wakers(model);
        estimator = new Estimator(model);
        locator = new Locator(model);
        seesStalls = seesStalls(model.coverage());
    }

    /** Stops are seen only beside other stalls, and recordings of format 1 lack their type. */
    private static List<Coverage.BlindSpot> blindSpots(Coverage coverage) {
        return Stream.of(StallCause.values())
                .filter(cause -> cause != StallCause.STOPPED)
                .map(cause -> coverage.blindSpot(FeatureNames.STALLS, cause.type()))
                .filter(Objects::nonNull)
                .toList();
    }

    private static boolean seesStalls(Coverage coverage) {
        return blindSpots(coverage).size() < StallCause.values().length - 1;
    }

    /** What holds for every breakdown of this recording. */
    public static List<Phrase> caveats(Coverage coverage) {
        List<Phrase> caveats = new ArrayList<>();
        if (coverage.isSampled()) {
            caveats.add(Phrases.ofSampling(coverage));
        }
        blindSpots(coverage).stream()
                .filter(blindSpot -> blindSpot.reason() != Coverage.BlindSpot.Reason.ONLY_SAMPLED)
                .map(Phrases::of)
                .distinct()
                .forEach(reason -> caveats.add(Template.STALLS_MISSING.of(reason)));
        for (Coverage.Loss loss : coverage.losses()) {
            if (loss.source().startsWith(FeatureNames.STALLS) || loss.source().startsWith(KernelEvents.PREFIX)) {
                caveats.add(Template.STALLS_LOST.of(loss.source()));
            }
        }
        if (coverage.has("jdk.DataLoss")) {
            caveats.add(Template.JFR_LOST.of());
        }
        if (seesStalls(coverage)
                && !coverage.has(KernelEvents.THREAD_SUMMARY.name())
                && !coverage.has(WaitEvents.SUMMARY.name())) {
            caveats.add(Template.NO_SUMMARIES.of());
        }
        return caveats;
    }

    /** A slow request is wanted for its endpoint and for the verdicts, and is explained once. */
    public Breakdown explain(Request request) {
        return requests.computeIfAbsent(request, first -> explain(Occurrence.of(request)));
    }

    public Breakdown explain(Occurrence event) {
        return explain(event, null);
    }

    /** @param steps is given the single waits of each thread that the walk comes to, and when they were */
    public Breakdown explain(Occurrence event, @Nullable Consumer<Step> steps) {
        RecordedThread thread = event.thread();
        PartTree tree = new PartTree();
        List<Phrase> notes = new ArrayList<>();
        boolean watched = seesStalls && model.coverage().ranThrough(FeatureNames.STALLS, event);
        if (seesStalls && !watched && !model.coverage().isSampled(event)) {
            notes.add(Template.NOT_WATCHED.of());
        }
        long loaded = event.clippedTo(model.segment().loaded()).nanos();
        if (loaded < event.nanos()) {
            notes.add(Template.FOLLOWED_IN_PART.of(loaded));
            watched = false;
        }
        long unknown = event.nanos();
        long asleep = 0;
        if (Pauses.isPause(event.type(), thread)) {
            IntervalSet uncovered = new IntervalSet(event);
            if (Follower.addStallsInPause(model, tree, event, uncovered)) {
                notes.add(Template.PAUSE_UPPER_BOUND.of());
            }
            unknown = uncovered.nanos();
        } else if (thread != null && !event.spans().isEmpty()) {
            unknown = new Follower(model, wakers, estimator, locator, event, steps).addRequest(tree);
            watched = false;
        } else if (thread == null) {
            notes.add(Template.NO_THREAD.of());
            watched = false;
        } else {
            Placement placement = place(event, thread);
            unknown = new Follower(model, wakers, estimator, locator, event, steps).addEvent(tree, thread, placement);
            // Where the thread has totals, what they leave is time in which it was not followed.
            watched &= !thread.isVirtual() && !model.waitTotals().has(thread);
            asleep = watched ? surelyAsleep(event, thread, unknown + stalledNanos(placement), unknown) : 0;
        }
        if (thread != null && thread.isVirtual() && unknown > event.nanos() / 20) {
            notes.add((model.virtualThreads().isEmpty() ? Template.ON_VIRTUAL_THREAD : Template.VIRTUAL_WAITS_OMITTED)
                    .of());
        }
        boolean omitted = unknown > 0 && model.hasOmittedAround(event);
        if (omitted) {
            notes.add(Template.STALLS_OMITTED.of());
        }
        tree.locateChildren(event.stack(), Part.Location.Of.EVENT);
        List<Part> parts = new ArrayList<>();
        addUnrecorded(
                watched && !omitted ? Activity.Unrecorded.RUNNING_OR_SHORT_WAITS : Activity.Unrecorded.UNACCOUNTED,
                unknown - asleep,
                parts);
        addUnrecorded(Activity.Unrecorded.ASLEEP, asleep, parts);
        parts.addAll(tree.parts());
        addNotes(event, parts, notes);
        return new Breakdown(event, parts, notes);
    }

    private Placement place(Occurrence event, RecordedThread thread) {
        // The JVM's own wait is its best description, and leads to its waker. Its I/O is what has to be explained.
        Activity.Waiting own = event.asWait();
        return new Placement(
                model, thread, event, own == null || own.kind().isAsleepThroughout() ? null : event.type());
    }

    private static long stalledNanos(Placement placement) {
        return placement.pieces.stream()
                .filter(piece -> piece.origin() instanceof Stall stall && !stall.idle())
                .mapToLong(Placement.Piece::nanos)
                .sum();
    }

    private static void addUnrecorded(Activity.Unrecorded activity, long nanos, List<Part> parts) {
        if (nanos > 0) {
            parts.add(new Part(activity, null, nanos, 0, 0, 0, null, null, List.of()));
        }
    }

    private void addNotes(Occurrence event, List<Part> parts, List<Phrase> notes) {
        for (Part part : parts) {
            if (part.activity() instanceof Activity.Stalled wait && wait.detail() == WaitDetail.CONNECT_RETRIED) {
                model.measurements().overflows().stream()
                        .filter(overflow -> overflow.overlaps(event) && overflow.isOf(String.valueOf(wait.subject())))
                        .findFirst()
                        .ifPresent(overflow ->
                                notes.add(Template.BACKLOG_WAS_FULL.of(overflow.address(), overflow.backlog())));
            }
        }
    }

    /**
     * A long wait for work has no event, and must not pass for running. The thread's summaries limit how much of the
     * event it can have spent on anything else.
     */
    private long surelyAsleep(Occurrence event, RecordedThread thread, long busyOrAsleep, long uncovered) {
        List<ThreadIntervals.Period> periods = model.threads().periods(thread, event);
        if (periods.stream().noneMatch(period -> period.end() >= event.end())) {
            return 0;
        }
        long busyAtMost =
                periods.stream().mapToLong(ThreadIntervals.Period::busyNanos).sum();
        long asleep = Math.min(uncovered, busyOrAsleep - busyAtMost);
        return asleep >= SURELY_ASLEEP_NANOS ? asleep : 0;
    }

    /** What a thread did in that time, as far as single events say. They do not overlap, and are in no particular order. */
    public List<Step> stepsOf(RecordedThread thread, Interval time) {
        List<Step> steps = new ArrayList<>();
        new Placement(model, thread, time, null).pieces.forEach(piece -> Step.addAll(model, thread, piece, steps::add));
        return steps;
    }

    /** The commonest stack of such waits in the requests of that name, or with no name on any thread. */
    public @Nullable String usualStack(Activity activity, @Nullable String request) {
        return locator.usualIn(activity, request);
    }
}
