package dev.bpfjfr.jmc.pages;

import dev.bpfjfr.jmc.parser.Counts;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Shape;

/** An attribute of events, as the state of a JMC page names it. */
record Column(String attribute, String contentType) {
    static final Column START = new Column("startTime", "timestamp");
    static final Column DURATION = new Column("duration", "timespan");
    static final Column THREAD = new Column("eventThread", "thread");
    static final Column TYPE = new Column("(eventType)", "type");

    static Column of(Field field) {
        return new Column(
                field.name(),
                switch (field.unit()) {
                    case NANOSECONDS -> "timespan";
                    case EPOCH_MILLISECONDS -> "timestamp";
                    case BYTES -> "memory";
                    case ADDRESS -> "address";
                    case NONE -> {
                        if (field.shape() instanceof Shape.Int number) {
                            yield number.bits() <= Integer.SIZE || Counts.includes(field) ? "number" : "raw number";
                        }
                        yield field.shape() instanceof Shape.Bool ? "boolean" : "text";
                    }
                });
    }

    String id() {
        return attribute + ":" + contentType;
    }
}
