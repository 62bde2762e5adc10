package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** The requests that are worth explaining: the slowest, the slowest of each name, and a sample that stands for all. */
public final class ChosenRequests implements EventSink {
    private static final int SLOWEST = 300;
    private static final int SLOWEST_OF_NAME = 20;
    private static final int SAMPLED = 300;

    private final Largest<Request> slowest = new Largest<>(SLOWEST);
    private final Map<String, Largest<Request>> slowestByName = new HashMap<>();

    private final PrioritySample<Request> sampleOfServer = new PrioritySample<>(SAMPLED);
    private final PrioritySample<Request> sampleOfOthers = new PrioritySample<>(SAMPLED);

    ChosenRequests() {}

    @Override
    public Consumer<Event> forType(String type) {
        PrioritySample<Request> sample = type.equals(RequestEvents.REQUEST.name()) ? sampleOfServer : sampleOfOthers;
        return Requests.isRequestType(type) ? event -> add(event, sample) : IGNORE;
    }

    private void add(Event event, PrioritySample<Request> sample) {
        String name = Request.nameOf(event);
        // One that is in progress would be counted again when it completes.
        if (Request.isInProgress(name)) {
            return;
        }
        long nanos = event.duration();
        Largest<Request> ofName = slowestByName.computeIfAbsent(name, first -> new Largest<>(SLOWEST_OF_NAME));
        Request slow = slowest.admits(nanos) || ofName.admits(nanos) ? requestOrNull(event) : null;
        if (slow != null) {
            slowest.add(nanos, slow);
            ofName.add(nanos, slow);
        }
        sample.offer(nanos, () -> slow != null ? slow : requestOrNull(event));
    }

    private static @Nullable Request requestOrNull(Event event) {
        return Request.isOne(event) ? Request.of(event) : null;
    }

    /** The longest few hundred, longest first. */
    public List<Request> slowest() {
        return slowest.all();
    }

    /** The longest few of one name, longest first. */
    public List<Request> slowest(String name) {
        Largest<Request> ofName = slowestByName.get(name);
        return ofName == null ? List.of() : ofName.all();
    }

    /** Of a server's requests if there are any, since other events mostly lie inside those. */
    public List<PrioritySample.Kept<Request>> sample() {
        return (sampleOfServer.isComplete(0) ? sampleOfOthers : sampleOfServer).take(SAMPLED);
    }
}
