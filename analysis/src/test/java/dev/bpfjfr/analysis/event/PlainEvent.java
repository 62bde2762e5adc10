package dev.bpfjfr.analysis.event;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Field;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Set;

/** An event that a test makes up. */
public record PlainEvent(String type, long start, long duration, RecordedThread thread, Map<String, Object> fields)
        implements Event {
    public static final long MS = 1_000_000;

    /** Times are in milliseconds. */
    public static PlainEvent of(String type, RecordedThread thread, long start, long end) {
        return new PlainEvent(type, start * MS, (end - start) * MS, thread, Map.of());
    }

    public static PlainEvent of(StallCause cause, RecordedThread thread, long start, long end) {
        return of(cause.type(), thread, start, end);
    }

    public PlainEvent with(Field field, Object value) {
        return with(field.name(), value);
    }

    public PlainEvent with(String field, Object value) {
        Map<String, Object> more = new LinkedHashMap<>(fields);
        more.put(field, value);
        return new PlainEvent(type, start, duration, thread, more);
    }

    @Override
    public RecordedThread thread(String field) {
        return fields.get(field) instanceof RecordedThread other ? other : null;
    }

    @Override
    public String stack() {
        return text("stackTrace");
    }

    @Override
    public String text(String field) {
        return thread(field) != null ? thread(field).name() : (String) fields.get(field);
    }

    @Override
    public Long number(String field) {
        return (Long) fields.get(field);
    }

    @Override
    public double share(String field) {
        return (Double) fields.getOrDefault(field, 0.0);
    }

    @Override
    public boolean flag(String field) {
        return (Boolean) fields.getOrDefault(field, false);
    }

    @Override
    public Set<String> fieldNames() {
        return fields.keySet();
    }

    @Override
    public Map<String, String> fieldsAsText() {
        Map<String, String> texts = new LinkedHashMap<>();
        fields.forEach((field, value) -> texts.put(field, String.valueOf(value)));
        return texts;
    }
}
