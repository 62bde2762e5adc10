package dev.bpfjfr.jmc;

import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.LongSummaryStatistics;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.common.util.LabeledIdentifier;
import org.openjdk.jmc.flightrecorder.JfrAttributes;

/** What a recording could have seen. The lack of an event means something only where it was looking. */
public final class Coverage {
    /** The last word on a feature. */
    public record Feature(
            String name, boolean active, @Nullable String reason) {}

    /** @param count 0 if nothing counted them */
    public record Loss(String source, long count) {}

    /** Some of the JDK's events, such as {@code jdk.ActiveRecording} on 17, carry a time from an earlier recording. */
    private static final String PUNCTUAL_TYPES = "(?!jdk\\.).*|jdk\\.(JVMInformation|CPULoad|PhysicalMemory)";

    private final IItemCollection events;
    private final Map<String, Feature> features = new TreeMap<>();
    private final Map<String, NavigableMap<Long, Boolean>> activity = new HashMap<>();
    private final Set<String> disabledTypes;
    private @Nullable LongSummaryStatistics ends;

    public Coverage(IItemCollection events) {
        this.events = events;
        Row.of(events, "bpf.Feature")
                .sorted(Comparator.comparingLong(Row::startTime))
                .forEach(this::note);
        Map<String, Boolean> everEnabled = new HashMap<>();
        Row.of(events, "jdk.ActiveSetting").forEach(setting -> {
            if ("enabled".equals(setting.text("name"))
                    && setting.value("settingFor") instanceof LabeledIdentifier type) {
                everEnabled.merge(type.getInterfaceId(), !"false".equals(setting.text("value")), Boolean::logicalOr);
            }
        });
        everEnabled.values().removeIf(enabled -> enabled);
        disabledTypes = everEnabled.keySet();
    }

    private void note(Row event) {
        String name = String.valueOf(event.text("feature"));
        features.put(name, new Feature(name, event.flag("active"), event.text("reason")));
        activity.computeIfAbsent(name, first -> new TreeMap<>()).put(event.startTime(), event.flag("active"));
    }

    public boolean hasAgent() {
        return !features.isEmpty()
                || events.apply(ItemFilters.typeMatches("(bpf|kernel)\\..*")).hasItems();
    }

    public List<Feature> features() {
        return List.copyOf(features.values());
    }

    public boolean has(String type) {
        return events.apply(ItemFilters.type(type)).hasItems();
    }

    /** Why events of this type, which this feature writes, were not recorded; null if they were. */
    public @Nullable String blindSpot(String feature, String type) {
        if (has(type)) {
            return null;
        } else if (!hasAgent()) {
            return "The recording was made without the bpfjfr agent.";
        } else if (!activity.getOrDefault(feature, Collections.emptyNavigableMap())
                .containsValue(true)) {
            return "The feature " + feature + " was off.";
        } else if (!events.apply(ItemFilters.type(type)).iterator().hasNext()) {
            return "The agent's options or this kernel left out " + type + ".";
        }
        return disabled(type);
    }

    /** A sentence if the settings kept this type out of the whole recording, else null. */
    public @Nullable String disabled(String type) {
        return disabledTypes.contains(type) ? "The recording's settings disable " + type + "." : null;
    }

    /** Whether the feature ran all the time between two instants. True if the recording does not tell. */
    public boolean ranThrough(String feature, long start, long end) {
        NavigableMap<Long, Boolean> reports = activity.get(feature);
        if (reports == null) {
            return true;
        }
        Long before = reports.floorKey(start);
        return before != null && !reports.subMap(before, true, end, true).containsValue(false);
    }

    /** By source, largest first. */
    public List<Loss> losses() {
        return Row.of(events, "bpf.DataLoss")
                .collect(Collectors.groupingBy(
                        loss -> String.valueOf(loss.text("source")),
                        TreeMap::new,
                        Collectors.summingLong(loss -> loss.numberOr("count", 0))))
                .entrySet()
                .stream()
                .map(loss -> new Loss(loss.getKey(), loss.getValue()))
                .sorted(Comparator.comparingLong(Loss::count).reversed())
                .toList();
    }

    /** When the first event ended, in nanoseconds since the epoch. Some began long before the recording did. */
    public long start() {
        return ends().getCount() == 0 ? 0 : ends().getMin();
    }

    public long end() {
        return ends().getCount() == 0 ? 0 : ends().getMax();
    }

    /** In nanoseconds, and never 0. */
    public long duration() {
        return Math.max(1, end() - start());
    }

    /** JMC's application gives rules no chunk times, so the events have to tell. */
    private LongSummaryStatistics ends() {
        if (ends == null) {
            IItemCollection punctual = events.apply(ItemFilters.typeMatches(PUNCTUAL_TYPES));
            ends = new LongSummaryStatistics();
            for (IItemIterable inOrder : punctual.hasItems() ? punctual : events) {
                IMemberAccessor<IQuantity, IItem> end = JfrAttributes.END_TIME.getAccessor(inOrder.getType());
                if (end != null) {
                    Stream.of(inOrder.stream().findFirst(), inOrder.stream().reduce((earlier, later) -> later))
                            .flatMap(Optional::stream)
                            .mapToLong(item -> end.getMember(item).clampedLongValueIn(UnitLookup.EPOCH_NS))
                            .forEach(ends);
                }
            }
        }
        return ends;
    }
}
