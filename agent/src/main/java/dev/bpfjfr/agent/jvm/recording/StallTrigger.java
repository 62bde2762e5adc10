package dev.bpfjfr.agent.jvm.recording;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.layout.Field;
import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.messages.StallRecord;
import java.nio.ByteBuffer;

/** Decides which stall records set off a {@link Trigger}. */
public final class StallTrigger {
    private StallTrigger() {}

    public static void observe(Trigger trigger, Layout layout, StallRecord stall) {
        if (trigger.threshold() != Long.MAX_VALUE) {
            trigger.observe(countedNanos(layout, stall, trigger.threshold()));
        }
    }

    /** The whole stall's length so far, or 0 if this record is not to set off the trigger. */
    static long countedNanos(Layout layout, StallRecord stall, long threshold) {
        ByteBuffer fields = stall.fields().duplicate().order(LITTLE_ENDIAN);
        int idleAt = offset(layout, StallCause.Fields.IDLE);
        if ((idleAt >= 0 && fields.get(idleAt) != 0) || isOfRecorder(stall)) {
            return 0;
        }
        int earlierAt = offset(layout, StallCause.Fields.EARLIER_TIME);
        long earlier = earlierAt < 0 ? 0 : Math.max(0, fields.getLong(earlierAt));
        // A thread that blocks for good gets another record at the end of every chunk.
        return earlier < threshold ? earlier + stall.duration() : 0;
    }

    /** Writing a file stalls these threads, so each file could set off the next. */
    private static boolean isOfRecorder(StallRecord stall) {
        String name = stall.thread().name();
        return name != null && (name.startsWith("bpfjfr-") || name.startsWith("JFR "));
    }

    /** -1 if the layout has no such field. */
    private static int offset(Layout layout, Field wanted) {
        for (Field field : layout.fields()) {
            if (field.name().equals(wanted.name())) {
                return field.bitOffset() / Byte.SIZE;
            }
        }
        return -1;
    }
}
