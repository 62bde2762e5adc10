package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.TextReader;
import java.nio.ByteBuffer;
import java.util.function.LongFunction;
import jdk.jfr.Event;
import jdk.jfr.StackTrace;
import org.jspecify.annotations.Nullable;

/** The base of generated event types. One instance is reused for all events of a type, to avoid allocation. */
@StackTrace(false) // JFR would capture the stack of the thread that reads the ring buffer.
abstract class RelayedEvent extends Event {
    /** Sets {@code startTime} and {@code duration}, which JFR adds to each concrete event class as it is loaded. */
    abstract void setTicks(long start, long duration);

    /** A new event of the same type, for use on another thread. */
    abstract RelayedEvent another();

    /** Reads JFR's tick counter through {@code begin()}, which works only while the event type is enabled. */
    abstract long ticksNow();

    /** Copies the record's values into the fields. {@code texts} has a reader at the index of each text field. */
    abstract void read(ByteBuffer data, int start, int end, @Nullable TextReader[] texts, TickClock clock);

    void setThread(@Nullable OsThread thread) {}

    void setJavaThread(@Nullable Thread thread) {}

    static @Nullable TextReader[] readersOf(Layout layout, LongFunction<@Nullable String> javaStacks) {
        @Nullable TextReader[] texts = new TextReader[layout.fields().size()];
        for (int i = 0; i < texts.length; i++) {
            Field field = layout.fields().get(i);
            if (FieldType.of(field.shape()) == FieldType.STRING) {
                texts[i] = new TextReader(field.shape(), field.bitOffset(), javaStacks);
            }
        }
        return texts;
    }
}
