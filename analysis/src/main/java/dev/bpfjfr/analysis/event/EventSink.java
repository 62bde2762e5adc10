package dev.bpfjfr.analysis.event;

import java.util.function.Consumer;

/**
 * Takes in a recording event by event, and keeps only what it needs. Events come in no particular order, and perhaps
 * from several threads, but never two at a time.
 */
public interface EventSink {
    Consumer<Event> IGNORE = event -> {};

    /** Returns what takes the events of a type. Called at least once for each type, even one without events. */
    Consumer<Event> forType(String type);

    default EventSink and(EventSink other) {
        return type -> {
            Consumer<Event> first = forType(type);
            Consumer<Event> second = other.forType(type);
            return first.equals(IGNORE) ? second : second.equals(IGNORE) ? first : first.andThen(second);
        };
    }
}
