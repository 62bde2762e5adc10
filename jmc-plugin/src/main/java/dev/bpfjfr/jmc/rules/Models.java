package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.rules.Analysis;
import dev.bpfjfr.jmc.parser.Declarations;
import dev.bpfjfr.jmc.parser.JmcEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import org.openjdk.jmc.common.item.IAccessorKey;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.IType;

/** Feeds JMC's events to the analysis, once for all the rules that are run on the same events. */
final class Models {
    /** @param checksum of the identities of the items, since a selection may begin with the same item as another */
    private record Built(long checksum, Analysis analysis) {}

    /**
     * By first item, since JMC gives each rule a new collection of the same items. An analysis refers to no item, so it goes
     * when JMC closes the recording.
     */
    private static final Map<IItem, Built> BUILT = new WeakHashMap<>();

    private Models() {}

    static synchronized Analysis of(IItemCollection items) throws RecordingException {
        IItem first = null;
        long checksum = 0;
        for (IItemIterable ofOneType : items) {
            for (IItem item : ofOneType) {
                first = first == null ? item : first;
                checksum += System.identityHashCode(item);
            }
        }
        Built built = BUILT.get(first);
        if (built == null || built.checksum != checksum) {
            built = new Built(checksum, Analysis.of(sink -> feed(items, sink)));
            BUILT.put(first, built);
        }
        return built.analysis;
    }

    private static void feed(IItemCollection items, EventSink events) {
        for (IItemIterable ofOneType : items) {
            IType<IItem> type = ofOneType.getType();
            if (Declarations.isStandIn(type.getDescription())) {
                continue;
            }
            List<String> fields = new ArrayList<>();
            List<IMemberAccessor<?, IItem>> accessors = new ArrayList<>();
            for (IAccessorKey<?> key : type.getAccessorKeys().keySet()) {
                fields.add(key.getIdentifier());
                accessors.add(type.getAccessor(key));
            }
            JmcEvent event = new JmcEvent(type.getIdentifier(), fields);
            Consumer<Event> sink = events.forType(type.getIdentifier());
            for (IItem item : ofOneType) {
                sink.accept(event.of(index -> accessors.get(index).getMember(item)));
            }
        }
    }
}
