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

        /** In the JVM's PID namespace. */
        int tid();

        /** The kernel's name for the thread. */
        String name();
    }

    /** Null if the source does not follow that thread, or not yet. This may look at every thread, so keep the result. */
    @Nullable
    Reader find(int tid);

    void forEach(Consumer<Reader> action);
}
