package dev.bpfjfr.jmc;

import com.google.gson.JsonElement;
import com.google.gson.JsonObject;
import com.google.gson.JsonParser;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.item.IAccessorKey;
import org.openjdk.jmc.common.item.IItem;
import org.openjdk.jmc.common.item.IItemCollection;
import org.openjdk.jmc.common.item.IItemIterable;
import org.openjdk.jmc.common.item.IMemberAccessor;
import org.openjdk.jmc.common.item.IType;
import org.openjdk.jmc.common.item.ItemFilters;
import org.openjdk.jmc.common.unit.IQuantity;
import org.openjdk.jmc.common.unit.UnitLookup;

/** One event's fields by name. A field is null if it is absent, or the release that made the recording lacked it. */
public final class Row {
    private final Map<String, IMemberAccessor<?, IItem>> accessors;
    private final IItem item;

    private Row(Map<String, IMemberAccessor<?, IItem>> accessors, IItem item) {
        this.accessors = accessors;
        this.item = item;
    }

    /** In no particular order. */
    public static Stream<Row> of(IItemCollection recording, String type) {
        return recording.apply(ItemFilters.type(type)).stream().flatMap(Row::of);
    }

    public static Stream<Row> of(IItemIterable items) {
        IType<IItem> type = items.getType();
        Map<String, IMemberAccessor<?, IItem>> accessors = new HashMap<>();
        for (IAccessorKey<?> key : type.getAccessorKeys().keySet()) {
            accessors.put(key.getIdentifier(), type.getAccessor(key));
        }
        return items.stream().map(item -> new Row(accessors, item));
    }

    /** As JMC holds it. */
    public @Nullable Object value(String field) {
        IMemberAccessor<?, IItem> accessor = accessors.get(field);
        return accessor == null ? null : accessor.getMember(item);
    }

    public @Nullable String text(String field) {
        return value(field) instanceof String text ? text : null;
    }

    public boolean flag(String field) {
        return Boolean.TRUE.equals(value(field));
    }

    /** A time span is in nanoseconds, and a point in time in nanoseconds since the epoch. */
    public @Nullable Long number(String field) {
        Object value = value(field);
        if (value instanceof IQuantity quantity) {
            if (Double.isNaN(quantity.doubleValue())) {
                return null;
            } else if (UnitLookup.TIMESPAN.equals(quantity.getType())) {
                value = quantity.clampedLongValueIn(UnitLookup.NANOSECOND);
            } else if (UnitLookup.TIMESTAMP.equals(quantity.getType())) {
                value = quantity.clampedLongValueIn(UnitLookup.EPOCH_NS);
            } else {
                value = quantity.longValue();
            }
        }
        return value instanceof Number number
                        && number.longValue() != Long.MIN_VALUE
                        && number.longValue() != Integer.MIN_VALUE
                ? (Long) number.longValue()
                : null;
    }

    public long numberOr(String field, long otherwise) {
        return Objects.requireNonNullElse(number(field), otherwise);
    }

    public @Nullable Instant instant(String field) {
        Long nanos = number(field);
        return nanos == null ? null : Instant.ofEpochSecond(0, nanos);
    }

    /** Nanoseconds since the epoch. */
    public long startTime() {
        return numberOr("startTime", 0);
    }

    /** In nanoseconds; 0 for an instant. */
    public long duration() {
        return Math.max(0, numberOr("duration", 0));
    }

    public IType<?> type() {
        return item.getType();
    }

    /** The event's thread, or failing that what the kernel knew of it. */
    public @Nullable RecordedThread thread() {
        if (value("eventThread") instanceof IMCThread thread) {
            return RecordedThread.of(thread);
        }
        Long osId = number("osThreadId");
        return osId == null ? null : RecordedThread.ofKernel(osId, text("osThreadName"));
    }

    /** The objects of a field that holds a JSON list. */
    public List<JsonObject> objects(String field) {
        String json = text(field);
        return json == null
                ? List.of()
                : JsonParser.parseString(json).getAsJsonArray().asList().stream()
                        .map(JsonElement::getAsJsonObject)
                        .toList();
    }
}
