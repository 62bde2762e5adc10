package dev.bpfjfr.protocol.catalog;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.io.IOException;
import org.jspecify.annotations.Nullable;

/**
 * What waits have in common when they are added up.
 *
 * @param target the file, peer, process or cgroup, or {@link #OTHER}
 * @param idle whether they may well be waits for work
 */
public record WaitKind(
        CauseId cause,
        @Nullable String target,
        @Nullable String syscall,
        @Nullable WaitDetail detail,
        boolean idle,
        boolean timedOut) {
    /** Stands for the targets that found no room. */
    public static final String OTHER = "other";

    /** Without BPF: who had the CPU is not known, nor whether a quota held the thread. */
    public static final WaitKind QUEUED = new WaitKind(CauseId.RUN_QUEUE, null, null, null, false, false);

    /** In an estimated total: time that no sample speaks for. */
    public static final WaitKind UNSAMPLED = new WaitKind(CauseId.UNKNOWN, null, null, null, false, false);

    public static WaitKind other(CauseId cause, boolean idle) {
        return new WaitKind(cause, hasTargets(cause) ? OTHER : null, null, null, idle, false);
    }

    private static boolean hasTargets(CauseId cause) {
        return !cause.equals(CauseId.THREAD) && !cause.equals(CauseId.SLEEP);
    }

    public @Nullable String detailId() {
        return detail == null ? null : detail.id();
    }

    /** The keys are the names of the fields of {@code kernel.WaitSummary}. What is absent or false is left out. */
    public JsonWriter writeMembers(JsonWriter json) throws IOException {
        json.setSerializeNulls(false);
        return json.name(Fields.CAUSE.name())
                .value(cause.id())
                .name(Fields.TARGET.name())
                .value(target)
                .name(Fields.SYSCALL.name())
                .value(syscall)
                .name(Fields.DETAIL.name())
                .value(detailId())
                .name(Fields.IDLE.name())
                .value(idle ? Boolean.TRUE : null)
                .name(Fields.TIMED_OUT.name())
                .value(timedOut ? Boolean.TRUE : null);
    }
}
