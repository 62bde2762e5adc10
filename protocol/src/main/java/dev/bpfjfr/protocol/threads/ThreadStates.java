package dev.bpfjfr.protocol.threads;

import dev.bpfjfr.protocol.waits.WaitTable;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** A source of the states and time totals of the JVM's threads. Any thread may use it. */
public interface ThreadStates {
    /** Knows no thread. */
    ThreadStates NONE = new ThreadStates() {
        @Override
        public @Nullable Reader find(int tid) {
            return null;
        }

        @Override
        public void forEach(Consumer<Reader> action) {}
    };

    /** Reads the state of one thread, as often as needed. */
    interface Reader {
        /** Fills in the totals up to now. Returns false, for good, once the source has stopped following the thread. */
        boolean read(ThreadTotals totals);

        /**
         * The thread's totals of waits, or null if they are not known.
         *
         * @param reusable an earlier result for this thread, which may be overwritten
         */
        default WaitTable.@Nullable Row readWaits(WaitTable.@Nullable Row reusable) {
            return null;
        }

        /** For a source that samples: what it has seen of the thread's present work, or null. */
        default @Nullable WaitSamples samples() {
            return null;
        }

        /** The thread has begun or ended a stretch of work whose waits are wanted. Stretches may overlap. */
        default void setWorking(boolean working) {}

        /** In the JVM's PID namespace; 0 while the source has yet to find it. */
        int tid();

        /** The kernel's name for the thread. */
        String name();
    }

    /** Null if the source does not follow that thread, or not yet. This may look at every thread, so keep the result. */
    @Nullable
    Reader find(int tid);

    /**
     * Like {@link #find}, for a platform thread that will read its own totals.
     *
     * @param tid 0 if it is not known
     */
    default @Nullable Reader findOwn(Thread thread, int tid) {
        return tid == 0 ? null : find(tid);
    }

    /** Whether the waits are samples, and a reading may lack its totals when the budget is spent. */
    default boolean isSampled() {
        return false;
    }

    void forEach(Consumer<Reader> action);
}
