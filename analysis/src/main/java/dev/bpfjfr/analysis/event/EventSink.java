package dev.bpfjfr.analysis.event;

import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * Takes in a recording event by event, and keeps only what it needs. Events come in no particular order.
 */
public interface EventSink {
    Consumer<Event> IGNORE = event -> {};

    /** Returns what takes the events of a type. Called at least once for each type, even one without events. */
    Consumer<Event> forType(String type);

    /** Passes on only the events that fit. */
    default EventSink when(Predicate<Event> fits) {
        return type -> {
            Consumer<Event> consumer = forType(type);
            return consumer.equals(IGNORE)
                    ? IGNORE
                    : event -> {
                        if (fits.test(event)) {
                            consumer.accept(event);
                        }
                    };
        };
    }

    default EventSink and(EventSink other) {
        return type -> {
            Consumer<Event> first = forType(type);
            Consumer<Event> second = other.forType(type);
            return first.equals(IGNORE) ? second : second.equals(IGNORE) ? first : first.andThen(second);
        };
    }
}
