package dev.bpfjfr.jmc.parser;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.Shape;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.unit.ContentType;
import org.openjdk.jmc.common.unit.UnitLookup;
import org.openjdk.jmc.flightrecorder.JfrAttributes;
import org.openjdk.jmc.flightrecorder.parser.ValueField;

/**
 * JMC forgets the columns of a page that is viewed on a recording without their fields. So every recording gets all of the
 * agent's types, and all their fields, whatever release or options it was made with.
 */
public final class Declarations {
    private static final String STAND_IN = ". This recording was made without that type";

    private Declarations() {}

    /** The description of a type that only the plugin has declared. */
    static String standIn(Layout type) {
        return type.description() + STAND_IN;
    }

    public static boolean isStandIn(@Nullable String description) {
        return description != null && description.contains(STAND_IN);
    }

    /** The fields that JFR gives every event, and then the layout's. */
    static List<ValueField> fieldsOf(Layout type) {
        return Stream.concat(
                        Stream.of(
                                        JfrAttributes.START_TIME,
                                        JfrAttributes.DURATION,
                                        JfrAttributes.EVENT_THREAD,
                                        JfrAttributes.EVENT_STACKTRACE)
                                .map(ValueField::new),
                        type.fields().stream()
                                .map(field -> new ValueField(
                                        field.name(), field.label(), field.description(), contentType(field))))
                .toList();
    }

    /** As JMC's parser would have it. It takes a plain long for an id, which it can neither sum nor chart. */
    public static ContentType<?> contentType(Field field) {
        return switch (field.unit()) {
            case NANOSECONDS -> UnitLookup.TIMESPAN;
            case EPOCH_MILLISECONDS -> UnitLookup.TIMESTAMP;
            case BYTES -> UnitLookup.MEMORY;
            case ADDRESS -> UnitLookup.ADDRESS;
            case NONE -> {
                if (field.shape() instanceof Shape.Int number) {
                    yield number.bits() <= Integer.SIZE ? UnitLookup.NUMBER : UnitLookup.RAW_NUMBER;
                }
                yield field.shape() instanceof Shape.Bool ? UnitLookup.FLAG : UnitLookup.PLAIN_TEXT;
            }
        };
    }
}
