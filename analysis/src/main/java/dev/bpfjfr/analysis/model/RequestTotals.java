package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.function.Consumer;

/** The counts and durations of all requests, from {@code kernel.RequestSummary}, and of what stands in for requests. */
public final class RequestTotals implements EventSink {
    /** The requests of one name. */
    public record Named(String name, Durations durations) {}

    private final Map<String, Durations> ofServer = new TreeMap<>();
    private final Map<String, Durations> ofOthers = new TreeMap<>();

    RequestTotals() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(RequestEvents.SUMMARY.name())) {
            return summary -> ofServer.computeIfAbsent(
                            String.valueOf(summary.text(RequestEvents.NAME)), first -> new Durations())
                    .addAll(summary);
        }
        return !Requests.isRequestType(type) || type.equals(RequestEvents.REQUEST.name())
                ? IGNORE
                : event -> {
                    if (Request.isOne(event)) {
                        ofOthers.computeIfAbsent(Request.nameOf(event), first -> new Durations())
                                .add(event.duration());
                    }
                };
    }

    /** A server's. Those that took the most time in all come first. */
    public List<Named> all() {
        return ranked(ofServer);
    }

    /** Likewise, or if there is no server, the timed calls and the application's own events. */
    public List<Named> allOrOthers() {
        return ranked(ofServer.isEmpty() ? ofOthers : ofServer);
    }

    private static List<Named> ranked(Map<String, Durations> byName) {
        return byName.entrySet().stream()
                .map(each -> new Named(each.getKey(), each.getValue()))
                .sorted(Comparator.comparingLong(named -> -named.durations.nanos()))
                .toList();
    }

    /** Of a server's. */
    public long count() {
        return ofServer.values().stream().mapToLong(Durations::count).sum();
    }
}
