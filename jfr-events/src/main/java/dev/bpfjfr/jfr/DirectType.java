package dev.bpfjfr.jfr;

import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.TextReader;
import java.nio.ByteBuffer;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * An event type whose events have JFR's ordinary stack trace. The trace starts at the caller of {@code commit()}, so
 * the traced code must make that call itself. It gets the event as a {@code T}: an interface that declares
 * {@code commit()} and is visible to its class loader.
 */
public final class DirectType<T> {
    private final Layout layout;
    private final Class<T> visibleType;
    private final TickClock clock;
    private final RelayedEvent prototype;

    DirectType(Layout layout, Class<T> visibleType, TickClock clock) {
        this.layout = layout;
        this.visibleType = visibleType;
        this.clock = clock;
        prototype = EventClassWriter.generate(layout, DirectEvent.class, visibleType);
        FlightRecorder.register(prototype.getClass());
        if (isEnabled()) {
            // The first calibration takes milliseconds, so do it here rather than on an application thread.
            clock.calibrate(prototype::ticksNow);
        }
    }

    public boolean isEnabled() {
        return prototype.isEnabled();
    }

    /** Creates events. It is not thread-safe, so each thread needs its own. */
    public final class Factory {
        private final @Nullable TextReader[] texts = RelayedEvent.readersOf(layout, id -> null);

        /**
         * Returns an event that is ready to commit, or null if the type is disabled or the event is under the
         * threshold.
         *
         * @param start on the clock of {@link System#nanoTime()}
         */
        public @Nullable T make(long start, long duration, @Nullable OsThread thread, ByteBuffer record) {
            RelayedEvent event = prototype.another();
            if (!event.isEnabled()) {
                return null;
            } else if (clock.isStaleAt(start + duration)) {
                clock.calibrate(event::ticksNow);
            }
            event.setTicks(clock.instant(start), clock.duration(duration));
            if (!event.shouldCommit()) {
                return null;
            }
            event.read(record, 0, record.limit(), texts, clock);
            event.setThread(thread);
            return visibleType.cast(event);
        }
    }
}
