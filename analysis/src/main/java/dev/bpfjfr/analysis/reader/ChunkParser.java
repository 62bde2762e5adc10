package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.function.Consumer;

/**
 * Gives a sink the events of one chunk. JMC's parser decodes every field and constant, which is most of the time that
 * its loader takes. This one decodes only what the sink asks for, so that a recording can be read twice in less.
 */
final class ChunkParser {
    private record Listener(ParsedEvent event, Consumer<Event> consumer) {}

    final ChunkHeader header;
    final Metadata metadata;
    final Constants constants;
    private final ByteBuffer bytes;

    ChunkParser(ChunkHeader header, ByteBuffer bytes) {
        this.header = header;
        this.bytes = bytes;
        metadata = new Metadata(new Cursor(bytes, header.metadata()));
        constants = new Constants(bytes, header, metadata);
    }

    void read(EventSink sink) {
        Map<Long, Listener> listeners = new HashMap<>();
        metadata.types().forEach((id, type) -> {
            Consumer<Event> consumer = type.isEvent ? sink.forType(type.name) : EventSink.IGNORE;
            if (!consumer.equals(EventSink.IGNORE)) {
                listeners.put(id, new Listener(new ParsedEvent(type, this, new Cursor(bytes, 0)), consumer));
            }
        });
        Cursor cursor = new Cursor(bytes, ChunkHeader.BYTES);
        while (cursor.position < bytes.limit()) {
            next(cursor, listeners);
        }
    }

    private void next(Cursor cursor, Map<Long, Listener> listeners) {
        int start = cursor.position;
        long size = cursor.nextLong();
        if (size <= 0 || size > bytes.limit() - start) {
            throw new IllegalArgumentException("an event claims " + size + " bytes");
        }
        Listener listener = listeners.get(cursor.nextLong());
        if (listener != null) {
            listener.consumer.accept(listener.event.at(cursor.position));
        }
        cursor.position = start + (int) size;
    }
}
