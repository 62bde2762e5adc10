package dev.bpfjfr.jfr;

import dev.bpfjfr.jfr.hotspot.Attribution;
import dev.bpfjfr.layout.Field;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.layout.TextReader;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/** Commits records as JFR events. One thread at a time may use it, and that must come from {@link #newThread}. */
public final class EventRelay {
    private static final long MAX_READ_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final TickClock clock = new TickClock(System::nanoTime);
    private final int ownPid = (int) ProcessHandle.current().pid();
    private final Map<Layout, RelayedEvent> eventsBySchema = new HashMap<>();
    private final Attribution attribution;

    public EventRelay(Attribution attribution) {
        this.attribution = attribution;
    }

    public Thread newThread(Runnable task, String name) {
        return attribution.newThread(task, name);
    }

    /** Registers the event type for a layout, unless one with the same schema has. */
    public Type declare(Layout layout) {
        return new Type(layout);
    }

    private RelayedEvent register(Layout schema) {
        Class<? extends RelayedEvent> ofThread =
                attribution.setsEventThread() ? ThreadEvent.class : FallbackThreadEvent.class;
        RelayedEvent event = EventClassWriter.generate(schema, schema.ofThread() ? ofThread : RelayedEvent.class);
        FlightRecorder.register(event.getClass());
        return event;
    }

    /** A registered event type. */
    public final class Type {
        private final RelayedEvent event;
        private final @Nullable TextReader[] texts;

        private Type(Layout layout) {
            event = eventsBySchema.computeIfAbsent(layout.schema(), EventRelay.this::register);
            texts = new TextReader[layout.fields().size()];
            for (int i = 0; i < texts.length; i++) {
                Field field = layout.fields().get(i);
                if (FieldType.of(field.shape()) == FieldType.STRING) {
                    texts[i] = new TextReader(field.shape(), field.bitOffset());
                }
            }
        }

        /** Whether a running recording wants this type. Any thread may ask. */
        public boolean isEnabled() {
            return event.isEnabled();
        }

        /**
         * @param start on the clock of {@link System#nanoTime()}
         * @param duration negative if the record tells no time, and {@code start} is when it was read
         */
        public void commit(
                long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
            if (!event.isEnabled()) {
                return;
            }
            long end = start + Math.max(0, duration);
            if (clock.isStaleAt(end)) {
                clock.calibrate(event::ticksNow);
            }
            event.setTicks(clock.instant(start), clock.duration(duration));
            if (!event.shouldCommit()) {
                return;
            }
            event.read(data, offset, offset + length, texts);
            event.setThread(thread);
            // A thread that is gone may have no known process; the JVM's own records then decide.
            boolean mayBeOurs = thread != null && (thread.pid() == ownPid || thread.pid() == OsThread.UNKNOWN);
            long earliest = duration < 0 ? end - MAX_READ_DELAY_NANOS : end;
            long threadId = thread != null && mayBeOurs ? attribution.jfrId(thread.tid(), earliest, end) : 0;
            if (attribution.setsEventThread()) {
                attribution.speakFor(threadId);
                try {
                    event.commit();
                } finally {
                    attribution.speakForSelf();
                }
            } else {
                event.setJavaThread(attribution.javaThread(threadId));
                event.commit();
            }
        }
    }
}
