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

    private final Map<String, Durations> ofEvents = new TreeMap<>();
    private final boolean isOfWindow;

    /** @param isOfWindow a window may be too short for a summary, and then only the events count its requests */
    RequestTotals(boolean isOfWindow) {
        this.isOfWindow = isOfWindow;
    }

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(RequestEvents.SUMMARY.name())) {
            return summary -> ofServer.computeIfAbsent(
                            String.valueOf(summary.text(RequestEvents.NAME)), first -> new Durations())
                    .addAll(summary);
        }
        boolean isOfServer = type.equals(RequestEvents.REQUEST.name());
        return !Requests.isRequestType(type) || (isOfServer && !isOfWindow)
                ? IGNORE
                : event -> {
                    String name = Request.nameOf(event);
                    if (Request.isOne(event) && !Request.isInProgress(name)) {
                        (isOfServer ? ofEvents : ofOthers)
                                .computeIfAbsent(name, first -> new Durations())
                                .add(event.duration());
                    }
                };
    }

    /** A server's. Those that took the most time in all come first. */
    public List<Named> all() {
        Map<String, Durations> all = new TreeMap<>(ofServer);
        ofEvents.forEach((name, events) -> all.merge(
                name, events, (counted, recorded) -> counted.count() < recorded.count() ? recorded : counted));
        return ranked(all);
    }

    /** Likewise, or if there is no server, the timed calls and the application's own events. */
    public List<Named> allOrOthers() {
        return all().isEmpty() ? ranked(ofOthers) : all();
    }

    private static List<Named> ranked(Map<String, Durations> byName) {
        return byName.entrySet().stream()
                .map(each -> new Named(each.getKey(), each.getValue()))
                .sorted(Comparator.comparingLong(named -> -named.durations.nanos()))
                .toList();
    }

    /** Whether a server's requests were counted, and not only what stands in for them. */
    public boolean hasServer() {
        return count() > 0;
    }

    /** Of a server's. */
    public long count() {
        return all().stream().mapToLong(named -> named.durations.count()).sum();
    }
}
