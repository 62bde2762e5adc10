package dev.bpfjfr.agent.stalls;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.KernelClock;
import dev.bpfjfr.linux.process.Tracee;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** Writes {@code kernel.ThreadSummary} from the threads' slots. A thread's periods follow each other without a gap. */
final class Summaries {
    private static final int READ_TRIES = 100;

    /** A thread's end can be lost with the ring's other records. */
    private static final long FORGET_AFTER = TimeUnit.SECONDS.toNanos(10);

    private record Totals(int tid, long born, long time, long queued, long asleep, long idle) {}

    private record Life(int tid, long born) {}

    private static final class Progress {
        Totals told;
        long seen;

        Progress(Life life) {
            told = new Totals(life.tid, life.born, life.born, 0, 0, 0);
        }
    }

    private final Map<Life, Progress> threads = new HashMap<>();
    private final Output output;
    private final ByteBuffer live;
    private final int jvmPid;

    Summaries(ByteBuffer live, Context context) {
        this.live = live;
        output = context.output(StallLayouts.summary());
        jvmPid = Tracee.localPid();
    }

    boolean isEnabled() {
        return output.isEnabled();
    }

    /** @param sleepersToo whether to end the period of a thread that has slept through all of it */
    void endPeriods(boolean sleepersToo) {
        ThreadSlots slots = new ThreadSlots(live);
        long now = KernelClock.now();
        for (int slot = 1; slot <= slots.last(); slot++) {
            Totals totals = read(slots, slot, KernelClock.now());
            if (totals != null) {
                Progress progress = threads.computeIfAbsent(new Life(totals.tid, totals.born), Progress::new);
                progress.seen = now;
                if (sleepersToo || totals.asleep - progress.told.asleep < totals.time - progress.told.time) {
                    write(progress, totals, live, slot);
                }
            }
        }
        threads.values().removeIf(progress -> now - progress.seen > FORGET_AFTER);
    }

    /** @param last a copy of the slot of a thread that has ended */
    void threadEnded(ByteBuffer last) {
        Totals totals = read(new ThreadSlots(last), 0, 0);
        if (totals != null) {
            Life life = new Life(totals.tid, totals.born);
            write(Objects.requireNonNullElseGet(threads.remove(life), () -> new Progress(life)), totals, last, 0);
        }
    }

    /** Up to {@code now}, or to the thread's last change of phase if that is later. */
    private static @Nullable Totals read(ThreadSlots slots, int slot, long now) {
        for (int tries = 0; tries < READ_TRIES; tries++) {
            int version = slots.version(slot);
            int phase = slots.phase(slot);
            if (slots.tid(slot) == 0 || phase == ThreadSlots.UNKNOWN) {
                return null;
            }
            long since = slots.since(slot);
            long present = Math.max(0, now - since);
            Totals totals = new Totals(
                    slots.tid(slot),
                    slots.born(slot),
                    since + present,
                    slots.queued(slot) + (phase == ThreadSlots.QUEUED ? present : 0),
                    slots.asleep(slot) + (phase >= ThreadSlots.ASLEEP ? present : 0),
                    slots.idle(slot) + (phase == ThreadSlots.IDLE ? present : 0));
            if (version % 2 == 0 && version == slots.version(slot)) {
                return totals;
            }
        }
        return null;
    }

    private void write(Progress progress, Totals totals, ByteBuffer slots, int slot) {
        Totals told = progress.told;
        long length = totals.time - told.time;
        if (length <= 0) {
            return;
        }
        // A hook reads the clock just before it writes the slot, so a total can go back by microseconds.
        long asleep = within(totals.asleep - told.asleep, length);
        long queued = within(totals.queued - told.queued, length - asleep);
        progress.told = totals;
        output.emit(
                told.time + StallWriter.NO_TIE,
                length - StallWriter.NO_TIE,
                new OsThread(totals.tid, jvmPid, CStrings.read(slots, ThreadSlots.nameOffset(slot), 16)),
                output.newRecord()
                        .set("onCpuTime", length - asleep - queued)
                        .set("runQueueTime", queued)
                        .set("blockedTime", asleep)
                        .set("idleTime", within(totals.idle - told.idle, asleep)));
    }

    private static long within(long value, long limit) {
        return Math.max(0, Math.min(value, limit));
    }
}
