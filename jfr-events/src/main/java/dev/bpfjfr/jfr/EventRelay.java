package dev.bpfjfr.jfr;

import dev.bpfjfr.jfr.hotspot.Attribution;
import dev.bpfjfr.jfr.hotspot.JfrFrequency;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.TextReader;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.function.LongFunction;
import jdk.jfr.FlightRecorder;
import org.jspecify.annotations.Nullable;

/**
 * Commits records as JFR events, on threads that {@link #newThread} has created. One thread at a time may use a type, and
 * one at a time may commit records that name only an OS thread.
 */
public final class EventRelay {
    private static final long MAX_READ_DELAY_NANOS = TimeUnit.SECONDS.toNanos(1);

    private final TickClock clock;
    private final int ownPid = (int) ProcessHandle.current().pid();
    private final Map<Layout, RelayedEvent> eventsBySchema = new ConcurrentHashMap<>();
    private final Attribution attribution;

    /** @param declaredTicksPerNano see {@link JfrFrequency} */
    public EventRelay(Attribution attribution, double declaredTicksPerNano) {
        clock = new TickClock(System::nanoTime, declaredTicksPerNano);
        this.attribution = attribution;
    }

    public Thread newThread(Runnable task, String name) {
        return attribution.newThread(task, name);
    }

    /** A platform thread must be asked for while it runs, and a virtual one in the chunk of its event. Any thread may ask. */
    public long jfrId(Thread thread) {
        return attribution.jfrId(thread);
    }

    /** Registers the event type for a layout, or reuses the type of an earlier layout with the same schema. */
    public Type declare(Layout layout) {
        return declare(layout, id -> null);
    }

    /** @param javaStacks the text of each {@link Shape.JavaStack} */
    public Type declare(Layout layout, LongFunction<@Nullable String> javaStacks) {
        return new Type(layout, javaStacks);
    }

    /** For events that their own thread commits. See {@link DirectType}. */
    public <T> DirectType<T> declareDirect(Layout layout, Class<T> visibleType) {
        return new DirectType<>(layout, visibleType, clock);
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
        private final RelayedEvent trial;
        private long thresholdTicks = 1;

        private Type(Layout layout, LongFunction<@Nullable String> javaStacks) {
            event = eventsBySchema
                    .computeIfAbsent(layout.schema(), EventRelay.this::register)
                    .another();
            texts = RelayedEvent.readersOf(layout, javaStacks);
            trial = event.another();
        }

        /** Whether a running recording wants this type. Any thread may ask. */
        public boolean isEnabled() {
            return event.isEnabled();
        }

        /**
         * The effective threshold of this type, in nanoseconds. The type must be enabled, and one thread at a time may
         * call this.
         */
        public long threshold() {
            return clock.nanos(thresholdTicks());
        }

        /** Like {@link #threshold}, but as the settings state it. The two differ if JFR's tick rate is inaccurate. */
        public long statedThreshold() {
            return clock.nanosAtDeclaredRate(thresholdTicks());
        }

        /** JFR has no getter for the threshold, so this does a binary search with {@code shouldCommit()}. */
        private long thresholdTicks() {
            if (!accepts(thresholdTicks) || (thresholdTicks > 1 && accepts(thresholdTicks - 1))) {
                long refused = 0;
                thresholdTicks = 1L << 60;
                while (thresholdTicks - refused > 1) {
                    long middle = (refused + thresholdTicks) >>> 1;
                    if (accepts(middle)) {
                        thresholdTicks = middle;
                    } else {
                        refused = middle;
                    }
                }
            }
            clock.calibrate(trial::ticksNow);
            return thresholdTicks;
        }

        private boolean accepts(long ticks) {
            trial.setTicks(1, ticks);
            return trial.shouldCommit();
        }

        /**
         * @param start on the clock of {@link System#nanoTime()}
         * @param duration negative if the record has no timestamp; {@code start} is then the time when it was read
         */
        public void commit(
                long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
            if (!prepare(start, duration, thread, data, offset, length)) {
                return;
            }
            long end = start + Math.max(0, duration);
            // The pid of a thread that has exited may be unknown. The JVM's thread table then decides if it was ours.
            boolean mayBeOurs = thread != null && (thread.pid() == ownPid || thread.pid() == OsThread.UNKNOWN);
            long threadId = 0;
            if (thread != null && mayBeOurs) {
                threadId = duration < 0
                        ? attribution.jfrId(thread.tid(), end - MAX_READ_DELAY_NANOS, end)
                        : attribution.jfrIdThroughout(thread.tid(), start, end);
            }
            commitAs(threadId, attribution.setsEventThread() ? null : attribution.javaThread(threadId));
        }

        /** For an event that has no thread. */
        public void commit(long start, long duration, ByteBuffer record) {
            commitFor(null, 0, null, start, duration, record);
        }

        /** @param jfrId see {@link EventRelay#jfrId} */
        public void commitFor(
                @Nullable Thread thread,
                long jfrId,
                @Nullable OsThread osThread,
                long start,
                long duration,
                ByteBuffer record) {
            if (prepare(start, duration, osThread, record, 0, record.limit())) {
                commitAs(jfrId, thread);
            }
        }

        /** Returns whether a recording wants the event. */
        private boolean prepare(
                long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length) {
            if (!event.isEnabled()) {
                return false;
            }
            if (clock.isStaleAt(start + Math.max(0, duration))) {
                clock.calibrate(event::ticksNow);
            }
            event.setTicks(clock.instant(start), clock.duration(duration));
            if (!event.shouldCommit()) {
                return false;
            }
            event.read(data, offset, offset + length, texts, clock);
            event.setThread(thread);
            return true;
        }

        private void commitAs(long threadId, @Nullable Thread thread) {
            if (attribution.setsEventThread()) {
                attribution.attributeTo(threadId);
                try {
                    event.commit();
                } finally {
                    attribution.attributeToSelf();
                }
            } else {
                event.setJavaThread(thread);
                event.commit();
            }
        }
    }
}
