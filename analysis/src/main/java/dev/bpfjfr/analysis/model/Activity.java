package dev.bpfjfr.analysis.model;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import org.jspecify.annotations.Nullable;

/** What a thread's time went to. Two stretches of time with equal activities are added up. */
public sealed interface Activity {
    CauseId cause();

    /** The type of the events that show it; null if none does. */
    @Nullable
    String source();

    /** The file, peer, lock, thread or process, as it was recorded. */
    @Nullable
    String subject();

    /** @param idle whether it was a wait for work */
    record Stalled(
            StallCause type,
            CauseId cause,
            @Nullable String subject,
            @Nullable String syscall,
            boolean idle,
            @Nullable Culprit culprit)
            implements Activity {
        @Override
        public String source() {
            return type.type();
        }

        public boolean isBehindOwnThread() {
            return culprit != null && culprit.ownThread;
        }
    }

    /**
     * Who had the CPU longest during a wait in a run queue. Its name is the stall's subject.
     *
     * @param several whether it stands for the JVM's threads, or for processes of one name, of which several ran
     * @param alone whether it had the CPU for at least half of the wait by itself
     */
    record Culprit(
            boolean ownThread,
            @Nullable Long pid,
            @Nullable Long hostPid,
            @Nullable String cgroup,
            boolean several,
            boolean alone) {}

    /** @param holder the thread that held the lock last */
    record Waiting(
            JvmWait kind,
            @Nullable String subject,
            @Nullable Long port,
            @Nullable String holder) implements Activity {
        @Override
        public CauseId cause() {
            return kind.cause();
        }

        @Override
        public String source() {
            return kind.type();
        }
    }

    /** @param subject the VM operation, for a pause of that kind */
    record Paused(PauseKind kind, @Nullable String subject) implements Activity {
        @Override
        public CauseId cause() {
            return CauseId.PAUSE;
        }

        @Override
        public String source() {
            return kind.type();
        }
    }

    /** @param subject the thread's name; null for any of the GC's workers, which count as one */
    record AwaitingThread(@Nullable String subject) implements Activity {
        @Override
        public CauseId cause() {
            return CauseId.THREAD;
        }

        @Override
        public @Nullable String source() {
            return null;
        }
    }

    /** Time that no event covers. */
    enum Unrecorded implements Activity {
        /** Stalls were being recorded, so it was CPU time or short waits. */
        RUNNING_OR_SHORT_WAITS,
        /** The thread's summaries prove that it slept. */
        ASLEEP,
        /** Stalls were not being recorded for this thread. */
        UNACCOUNTED;

        @Override
        public CauseId cause() {
            return CauseId.UNKNOWN;
        }

        @Override
        public @Nullable String source() {
            return null;
        }

        @Override
        public @Nullable String subject() {
            return null;
        }
    }
}
