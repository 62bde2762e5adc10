package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.AgentEvents;
import dev.bpfjfr.protocol.catalog.Catalog;
import dev.bpfjfr.protocol.catalog.FeatureNames;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Objects;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** What a recording could have seen. The lack of an event means something only where the agent was looking for it. */
public final class Coverage implements EventSink, Interval {
    /** The last status of a feature. */
    public record Feature(
            String name, boolean active, @Nullable String reason) {}

    /** @param count 0 if nothing counted them */
    public record Loss(String source, long count) {}

    /** Why a recording cannot have events of a type. */
    public record BlindSpot(Reason reason, String feature, String type) {
        public enum Reason {
            NO_AGENT,
            FEATURE_OFF,
            ONLY_SAMPLED,
            TYPE_UNAVAILABLE,
            TYPE_DISABLED
        }
    }

    /** Other events of the JDK, such as {@code jdk.ActiveRecording} on 17, can carry a time from an earlier recording. */
    private static final Set<String> PUNCTUAL_JDK_TYPES =
            Set.of("jdk.JVMInformation", "jdk.CPULoad", "jdk.PhysicalMemory");

    private static final long HANDOVER_NANOS = 3_000_000_000L;

    private final Set<String> declaredTypes = new HashSet<>();
    private final Set<String> typesWithEvents = new HashSet<>();
    private final Map<String, NavigableMap<Long, Feature>> statuses = new TreeMap<>();
    private final Map<String, Boolean> everEnabled = new HashMap<>();
    private final Map<String, Long> lostBySource = new TreeMap<>();
    private final LongSummaryStatistics punctualEnds = new LongSummaryStatistics();
    private final LongSummaryStatistics otherEnds = new LongSummaryStatistics();
    private final Interval window;
    private long bytesLostByJfr;

    /** @param window losses and the extent count only inside it */
    public Coverage(Interval window) {
        this.window = window;
    }

    @Override
    public Consumer<Event> forType(String type) {
        declaredTypes.add(type);
        boolean punctual = !type.startsWith("jdk.") || PUNCTUAL_JDK_TYPES.contains(type);
        boolean[] isNoted = {false};
        Consumer<Event> any = event -> {
            if (!isNoted[0]) {
                typesWithEvents.add(type);
                isNoted[0] = true;
            }
            if (punctual || punctualEnds.getCount() == 0) {
                (punctual ? punctualEnds : otherEnds).accept(event.end());
            }
        };
        if (type.equals(AgentEvents.FEATURE.name())) {
            return any.andThen(this::addStatus);
        } else if (type.equals(AgentEvents.DATA_LOSS.name())) {
            return any.andThen(this::addLoss);
        } else if (type.equals("jdk.DataLoss")) {
            return any.andThen(loss -> bytesLostByJfr += loss.touches(window) ? loss.numberOr("amount", 0) : 0);
        }
        return type.equals("jdk.ActiveSetting") ? any.andThen(this::addSetting) : any;
    }

    private void addLoss(Event loss) {
        if (loss.touches(window)) {
            lostBySource.merge(
                    String.valueOf(loss.text(AgentEvents.LOSS_SOURCE)),
                    loss.numberOr(AgentEvents.LOSS_COUNT, 0),
                    Long::sum);
        }
    }

    private void addStatus(Event event) {
        String name = String.valueOf(event.text(AgentEvents.FEATURE_NAME));
        statuses.computeIfAbsent(name, first -> new TreeMap<>())
                .put(event.start(), new Feature(name, event.flag(AgentEvents.ACTIVE), event.text(AgentEvents.REASON)));
    }

    private void addSetting(Event setting) {
        String type = setting.text(Event.SETTING_FOR);
        if (type != null && "enabled".equals(setting.text("name"))) {
            everEnabled.merge(type, !"false".equals(setting.text("value")), Boolean::logicalOr);
        }
    }

    public boolean hasAgent() {
        return typesWithEvents.stream().anyMatch(Catalog::isAgentType);
    }

    /** In order of their names. */
    public List<Feature> features() {
        return statuses.values().stream()
                .map(history -> history.lastEntry().getValue())
                .toList();
    }

    public boolean has(String type) {
        return typesWithEvents.contains(type);
    }

    /** Why events of this type, which this feature writes, were not recorded; null if they were. */
    public @Nullable BlindSpot blindSpot(String feature, String type) {
        if (has(type)) {
            return null;
        } else if (!hasAgent()) {
            return new BlindSpot(BlindSpot.Reason.NO_AGENT, feature, type);
        } else if (!everRan(feature)) {
            boolean isReplaced = feature.equals(FeatureNames.STALLS) && isSampled();
            return new BlindSpot(
                    isReplaced ? BlindSpot.Reason.ONLY_SAMPLED : BlindSpot.Reason.FEATURE_OFF, feature, type);
        } else if (!declaredTypes.contains(type)) {
            return new BlindSpot(BlindSpot.Reason.TYPE_UNAVAILABLE, feature, type);
        }
        return isDisabled(type) ? new BlindSpot(BlindSpot.Reason.TYPE_DISABLED, feature, type) : null;
    }

    /** Whether the settings kept this type out of the whole recording. */
    public boolean isDisabled(String type) {
        return !everEnabled.getOrDefault(type, true);
    }

    private NavigableMap<Long, Feature> history(String feature) {
        return statuses.getOrDefault(feature, Collections.emptyNavigableMap());
    }

    private boolean everRan(String feature) {
        return history(feature).values().stream().anyMatch(Feature::active);
    }

    /** Whether sampling of /proc stood in for BPF, for longer than {@code attach} takes to start and to end. */
    public boolean isSampled() {
        long nanos = 0;
        long until = end();
        for (Map.Entry<Long, Feature> status :
                history(FeatureNames.SAMPLING).descendingMap().entrySet()) {
            long from = Math.max(window.start(), Math.min(until, status.getKey()));
            nanos += status.getValue().active() ? until - from : 0;
            until = from;
        }
        return isOnlySampled() || nanos > HANDOVER_NANOS;
    }

    /** Whether the sampler would have written an event of this type, had the counters of that feature changed. */
    public boolean watchedCounters(String feature, String type) {
        return !isDisabled(type)
                && history(feature).isEmpty()
                && history(FeatureNames.SAMPLING).values().stream()
                        .allMatch(status -> status.active() || FeatureNames.TAKEN_OVER.equals(status.reason()));
    }

    public boolean isOnlySampled() {
        return everRan(FeatureNames.SAMPLING) && !everRan(FeatureNames.STALLS);
    }

    /** Whether sampling stood in for BPF at any time in an interval. */
    public boolean isSampled(Interval interval) {
        NavigableMap<Long, Feature> history = history(FeatureNames.SAMPLING);
        return !history.isEmpty() && isEver(true, history, interval);
    }

    private static boolean isEver(boolean active, NavigableMap<Long, Feature> history, Interval interval) {
        long from = Objects.requireNonNullElse(history.floorKey(interval.start()), interval.start());
        for (Feature status : history.subMap(from, true, interval.end(), true).values()) {
            if (status.active == active) {
                return true;
            }
        }
        return false;
    }

    /** When the feature was first reported to run; the recording's start if it never was. */
    public long firstActive(String feature) {
        return history(feature).entrySet().stream()
                .filter(status -> status.getValue().active())
                .mapToLong(Map.Entry::getKey)
                .findFirst()
                .orElse(start());
    }

    /** Whether the feature ran for all of an interval. True if the recording does not say. */
    public boolean ranThrough(String feature, Interval interval) {
        NavigableMap<Long, Feature> history = history(feature);
        return history.isEmpty() || (history.firstKey() <= interval.start() && !isEver(false, history, interval));
    }

    /** The agent's, by source, largest first. */
    public List<Loss> losses() {
        return lostBySource.entrySet().stream()
                .map(loss -> new Loss(loss.getKey(), loss.getValue()))
                .sorted(Comparator.comparingLong(Loss::count).reversed())
                .toList();
    }

    public long bytesLostByJfr() {
        return bytesLostByJfr;
    }

    /** When the first event ended, in nanoseconds since the epoch. Some began long before the recording did. */
    @Override
    public long start() {
        return ends().getCount() == 0 ? 0 : Math.max(window.start(), ends().getMin());
    }

    @Override
    public long end() {
        return ends().getCount() == 0 ? 0 : Math.min(window.end(), ends().getMax());
    }

    /** Of the whole recording, whatever the window. */
    public Interval extent() {
        return ends().getCount() == 0 ? new Interval.Span(0, 0) : new Interval.Span(ends().getMin(), ends().getMax());
    }

    /** How much of a period's totals falls to the window, if they are spread evenly over its time in the recording. */
    public double shareInWindow(Interval period) {
        Interval recorded = period.clippedTo(extent());
        return recorded.nanos() == 0 ? 1 : (double) recorded.clippedTo(window).nanos() / recorded.nanos();
    }

    /** In nanoseconds, and never 0. */
    public long duration() {
        return Math.max(1, end() - start());
    }

    /** JMC's application gives rules no chunk times, so the extent of a recording comes from its events. */
    private LongSummaryStatistics ends() {
        return punctualEnds.getCount() > 0 ? punctualEnds : otherEnds;
    }
}
