package dev.bpfjfr.analysis.model;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.RequestEvents;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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

    static Activity of(WaitTotal total) {
        return total.estimated() && total.kind().equals(WaitKind.UNSAMPLED) ? Unrecorded.UNSAMPLED : of(total.kind());
    }

    /** The kernel has no waits for a lock or a carrier, and none on an object. Those are a virtual thread's. */
    static Activity of(WaitKind kind) {
        CauseId cause = kind.cause();
        String target = kind.target();
        if (cause.equals(CauseId.CARRIER)) {
            return new Pending(cause, null);
        } else if (!cause.equals(CauseId.LOCK) && !(cause.equals(CauseId.THREAD) && target != null)) {
            return Stalled.of(kind);
        }
        boolean isOnMonitor = Object.class.getName().equals(target);
        return new Waiting(
                target == null ? JvmWait.MONITOR_ENTER : isOnMonitor ? JvmWait.MONITOR_WAIT : JvmWait.PARK,
                cause,
                isOnMonitor ? null : target,
                null,
                null,
                kind.timedOut());
    }

    /**
     * Work that no thread has in hand: it is in a queue, or is an asynchronous request between its turns.
     *
     * @param subject the pool, for an executor's queue
     * @param pinned for a wait for a carrier, whether that was asleep with another virtual thread on it
     */
    record Pending(CauseId cause, @Nullable String subject, boolean pinned) implements Activity {
        public Pending(CauseId cause, @Nullable String subject) {
            this(cause, subject, false);
        }

        @Override
        public String source() {
            return (cause.equals(CauseId.CARRIER) ? VirtualEvents.LIST : RequestEvents.REQUEST).name();
        }
    }

    /**
     * A wait as the kernel saw it.
     *
     * @param type that of its event, had it been long enough
     * @param idle whether it was a wait for work
     * @param holder of a kernel lock
     */
    record Stalled(
            StallCause type,
            CauseId cause,
            @Nullable String subject,
            @Nullable String syscall,
            boolean idle,
            @Nullable Culprit culprit,
            @Nullable WaitDetail detail,
            boolean timedOut,
            @Nullable String holder)
            implements Activity {
        private static final Map<CauseId, StallCause> TYPES =
                Stream.of(StallCause.values()).collect(Collectors.toMap(StallCause::id, type -> type));

        public static Stalled of(WaitKind kind) {
            StallCause type = TYPES.getOrDefault(kind.cause(), StallCause.BLOCKED);
            return new Stalled(
                    type,
                    kind.cause(),
                    kind.target(),
                    kind.syscall(),
                    kind.idle(),
                    null,
                    kind.detail(),
                    kind.timedOut(),
                    null);
        }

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

    /**
     * A wait as the JVM saw it.
     *
     * @param holder the thread that held the lock last, where nothing more is known
     */
    record Waiting(
            JvmWait kind,
            CauseId cause,
            @Nullable String subject,
            @Nullable Long port,
            @Nullable String holder,
            boolean timedOut)
            implements Activity {
        /** The same wait, once the kernel has shown that another thread ended it. */
        public Waiting woken() {
            return new Waiting(kind, isPlainPark() ? CauseId.THREAD : cause, subject, port, null, false);
        }

        /** The same wait, whoever it was for. */
        public Waiting withoutHolder() {
            return new Waiting(kind, cause, subject, port, null, timedOut);
        }

        public Waiting expired() {
            return new Waiting(kind, isPlainPark() ? CauseId.SLEEP : cause, subject, port, null, !isPlainPark());
        }

        private boolean isPlainPark() {
            return kind == JvmWait.PARK && subject == null;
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

    /** @param subject the method that execution samples show; null for all of the thread's time on a CPU */
    record Running(@Nullable String subject) implements Activity {
        @Override
        public CauseId cause() {
            return CauseId.CPU;
        }

        @Override
        public @Nullable String source() {
            return subject == null ? null : Samples.EXECUTION;
        }
    }

    /** Time that no event covers, where the recording has no totals of waits. */
    enum Unrecorded implements Activity {
        /** Stalls were being recorded, so it was CPU time or short waits. */
        RUNNING_OR_SHORT_WAITS,
        /** The thread's summaries prove that it slept. */
        ASLEEP,
        /** It lay between samples, or before the first. */
        UNSAMPLED,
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
