package dev.bpfjfr.protocol.waits;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads the {@code struct wait_kind} at an index. */
public final class WaitKindReader {
    private static final List<CauseId> CAUSES = List.of(
            CauseId.UNKNOWN,
            CauseId.RUN_QUEUE,
            CauseId.THROTTLE,
            CauseId.PAGE_FAULT,
            CauseId.RECLAIM,
            CauseId.STOPPED,
            CauseId.FILE,
            CauseId.SOCKET,
            CauseId.PIPE,
            CauseId.KERNEL_LOCK,
            CauseId.THREAD,
            CauseId.SLEEP);

    private final WaitLayout layout;
    private final Map<Integer, CauseId> causes = new HashMap<>();
    private final Map<Integer, WaitDetail> details;
    private final int cause;
    private final int detail;
    private final int idle;
    private final int timedOut;
    private final int syscall;

    public WaitKindReader(WaitLayout layout) {
        this.layout = layout;
        for (CauseId each : CAUSES) {
            causes.put(layout.get("WAIT_" + each.id().toUpperCase(Locale.ROOT).replace('-', '_')), each);
        }
        details = layout.matching(WaitDetail.values(), "");
        cause = layout.get("wait_kind.cause");
        detail = layout.get("wait_kind.detail");
        idle = layout.get("wait_kind.idle");
        timedOut = layout.get("wait_kind.timed_out");
        syscall = layout.get("wait_kind.syscall");
    }

    CauseId cause(int number) {
        return requireNonNull(causes.get(number));
    }

    public WaitKind read(ByteBuffer data, int at, @Nullable String target) {
        return new WaitKind(
                cause(data.get(at + cause)),
                target,
                layout.syscall(data.getInt(at + syscall)),
                details.get((int) data.get(at + detail)),
                data.get(at + idle) != 0,
                data.get(at + timedOut) != 0);
    }
}
