package dev.bpfjfr.analysis.reader;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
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

    ChunkParser(ChunkHeader header, ByteBuffer bytes, Metadata metadata) {
        this.header = header;
        this.bytes = bytes;
        this.metadata = metadata;
        constants = new Constants(bytes, header, metadata);
    }

    void read(EventSink sink) {
        List<Listener> listeners = new ArrayList<>();
        IdIndex numbers = new IdIndex();
        metadata.types().forEach((id, type) -> {
            Consumer<Event> consumer = type.isEvent ? sink.forType(type.name) : EventSink.IGNORE;
            if (!consumer.equals(EventSink.IGNORE)) {
                listeners.add(new Listener(new ParsedEvent(type, this, new Cursor(bytes, 0)), consumer));
                numbers.putIfAbsent(id, listeners.size());
            }
        });
        Cursor cursor = new Cursor(bytes, ChunkHeader.BYTES);
        while (cursor.position < bytes.limit()) {
            next(cursor, listeners, numbers);
        }
    }

    /** @param numbers of the listeners, from 1, by the id of their type */
    private void next(Cursor cursor, List<Listener> listeners, IdIndex numbers) {
        int start = cursor.position;
        long size = cursor.nextLong();
        if (size <= 0 || size > bytes.limit() - start) {
            throw new IllegalArgumentException("an event claims " + size + " bytes");
        }
        int number = numbers.get(cursor.nextLong());
        if (number > 0) {
            Listener listener = listeners.get(number - 1);
            listener.consumer.accept(listener.event.at(cursor.position));
        }
        cursor.position = start + (int) size;
    }
}
