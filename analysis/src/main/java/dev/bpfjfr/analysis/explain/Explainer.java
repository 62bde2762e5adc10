package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.Pauses;
import dev.bpfjfr.analysis.model.RecordingModel;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.ThreadIntervals;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * Breaks events down. An instant that several intervals cover goes to the first of: a stall, a wait that the JVM
 * recorded on the thread, a pause of the JVM, a wait for work.
 */
public final class Explainer {
    /** Less than this may be no more than the summaries' rounding. */
    private static final long SURELY_ASLEEP_NANOS = TimeUnit.MILLISECONDS.toNanos(10);

    private static final Pattern GC_WORKER = Pattern.compile("(GC Thread|\\w+Worker\\w*)#");

    private final RecordingModel model;
    private final Map<RecordedThread, List<Stall>> stallsByThread;
    private final List<Stall> ofVirtualThreads;
    private final List<Coverage.BlindSpot> blindSpots;
    private final boolean seesStalls;

    public Explainer(RecordingModel model) {
        this.model = model;
        stallsByThread = model.stalls().collect(Collectors.groupingBy(Stall::thread));
        ofVirtualThreads = model.stalls()
                .filter(stall -> stall.details().virtualThread() != null)
                .toList();
        // Stops are seen only beside other stalls, and recordings of format 1 lack their type.
        blindSpots = Stream.of(StallCause.values())
                .filter(cause -> cause != StallCause.STOPPED)
                .map(cause -> model.coverage().blindSpot(FeatureNames.STALLS, cause.type()))
                .filter(Objects::nonNull)
                .toList();
        seesStalls = blindSpots.size() < StallCause.values().length - 1;
    }

    /** What holds for every breakdown of this recording. */
    public List<Phrase> caveats() {
        Coverage coverage = model.coverage();
        List<Phrase> caveats = new ArrayList<>();
        blindSpots.stream()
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
        if (seesStalls && !coverage.has(KernelEvents.THREAD_SUMMARY.name())) {
            caveats.add(Template.NO_SUMMARIES.of());
        }
        return caveats;
    }

    public Breakdown explain(Occurrence event) {
        RecordedThread thread = event.thread();
        PartTree tree = new PartTree(event);
        List<Phrase> notes = new ArrayList<>();
        boolean watched = seesStalls && model.coverage().ranThrough(FeatureNames.STALLS, event);
        if (seesStalls && !watched) {
            notes.add(Template.NOT_WATCHED.of());
        }
        boolean omitted = model.hasOmittedAround(event);
        if (omitted) {
            notes.add(Template.STALLS_OMITTED.of());
        }
        long asleep = 0;
        if (Pauses.isPause(event.type(), thread)) {
            addStallsInPause(event, tree, notes);
        } else if (thread == null) {
            notes.add(Template.NO_THREAD.of());
            watched = false;
        } else {
            long stalled = addThread(event, thread, tree);
            if (thread.isVirtual()) {
                notes.add(Template.ON_VIRTUAL_THREAD.of());
                watched = false;
            } else if (watched) {
                asleep = surelyAsleep(event, thread, tree.uncoveredNanos() + stalled, tree.uncoveredNanos());
            }
        }
        List<Part> parts = new ArrayList<>();
        addUnrecorded(
                watched && !omitted ? Activity.Unrecorded.RUNNING_OR_SHORT_WAITS : Activity.Unrecorded.UNACCOUNTED,
                tree.uncoveredNanos() - asleep,
                parts);
        addUnrecorded(Activity.Unrecorded.ASLEEP, asleep, parts);
        parts.addAll(tree.parts());
        return new Breakdown(event, parts, notes);
    }

    private static void addUnrecorded(Activity.Unrecorded activity, long nanos, List<Part> parts) {
        if (nanos > 0) {
            parts.add(new Part(activity, nanos, 0, 0, null, List.of()));
        }
    }

    private void addStallsInPause(Occurrence pause, PartTree tree, List<Phrase> notes) {
        List<Stall> stalls = model.pauses().stallsIn(pause);
        for (Stall stall : stalls) {
            String name = stall.thread().name();
            tree.addStall(
                    stall, new Activity.AwaitingThread(GC_WORKER.matcher(name).lookingAt() ? null : name));
        }
        if (!stalls.isEmpty()) {
            notes.add(Template.PAUSE_UPPER_BOUND.of());
        }
    }

    /** Returns the time that went to stalls. */
    private long addThread(Occurrence event, RecordedThread thread, PartTree tree) {
        List<Stall> stalls = (thread.isVirtual()
                        ? ofVirtualThreads.stream().filter(stall -> wasMounted(thread, stall))
                        : stallsByThread.getOrDefault(thread, List.of()).stream())
                .filter(event::overlaps)
                .sorted(Comparator.comparingLong(Stall::nanos).reversed())
                .toList();
        stalls.stream().filter(stall -> !stall.idle()).forEach(stall -> tree.addStall(stall, null));
        long stalled = event.nanos() - tree.uncoveredNanos();
        for (ThreadIntervals.Wait wait : model.threads().waits(thread, event)) {
            if (!wait.activity().source().equals(event.type())) {
                tree.add(wait, wait.activity());
            }
        }
        if (thread.javaId() > 0) {
            model.pauses().during(event).forEach(pause -> tree.add(pause, pause.activity()));
        }
        stalls.stream().filter(Stall::idle).forEach(stall -> tree.addStall(stall, null));
        // An event that is itself a wait explains only what nothing else does.
        Activity.Waiting own = event.asWait();
        if (own != null && own.kind().isAsleepThroughout()) {
            tree.add(event, own);
        }
        return stalled;
    }

    private static boolean wasMounted(RecordedThread virtual, Stall stall) {
        return String.valueOf(stall.details().virtualThread()).endsWith("#" + virtual.javaId());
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
}
