package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitGroup;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;
import java.util.Arrays;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;

/**
 * Writes one group's {@code kernel.WaitList}. The kernel sends the waits from some length on, and raises that length while
 * there are too many. A period's list has all those of the length that it ended with, so a reader knows what is missing.
 */
final class WaitList {
    private static final long SHORTEST_NANOS = 20_000;
    private static final int MAX_KINDS = 64;

    /** A period keeps up to this many times its allowance, as the kernel takes a while to find the right length. */
    private static final int EXCESS = 2;

    /** A wait is kept as this many words. */
    private static final int WORDS = 4;

    private final WaitGroup group;
    private final WaitTable table;
    private final ByteBuffer globals;
    private final CMember shortest;
    private final CMember allowance;
    private final CMember sent;
    private final CMember tid;
    private final CMember target;
    private final CMember waker;
    private final CMember since;
    private final CMember until;
    private final CMember continues;
    private final Output output;
    private final RecordWriter record;
    private final StringBuilder text = new StringBuilder();
    private final Map<Integer, Integer> indexOfId = new HashMap<>();
    private final Map<WaitKind, Integer> indexOfKind = new LinkedHashMap<>();
    private long[] waits = new long[WORDS * 64];
    private int count;
    private int rate;
    private long least = SHORTEST_NANOS;
    private long start = KernelClock.now();

    /** @param list its {@code struct wait_list} */
    WaitList(WaitGroup group, CMember list, StallPrograms programs, WaitTable table, Output output) {
        this.group = group;
        this.table = table;
        this.output = output;
        globals = programs.globals();
        shortest = list.member("shortest_ns");
        allowance = list.member("allowance");
        sent = list.member("count");
        CMember wait = programs.types().struct("listed_wait");
        tid = wait.member("tid");
        target = wait.member("target");
        waker = wait.member("waker");
        since = wait.member("since_ns");
        until = wait.member("until_ns");
        continues = wait.member("continues");
        record = output.newRecord();
        shortest.write(globals, 0, SHORTEST_NANOS);
    }

    /** @param perPeriod 0 for none */
    void allow(int perPeriod) {
        rate = perPeriod;
        allowance.write(globals, 0, perPeriod);
    }

    int count() {
        return count;
    }

    /** Takes a {@code struct listed_wait}. */
    void record(ByteBuffer data, int base) {
        if (count > 2 * EXCESS * rate) {
            keepAtMost(EXCESS * rate);
        }
        int at = WORDS * count;
        if (at == waits.length) {
            waits = Arrays.copyOf(waits, 2 * at);
        }
        // Only now, as the poller goes on after an OutOfMemoryError.
        count++;
        long end = until.read(data, base);
        waits[at] = end - since.read(data, base);
        waits[at + 1] = end;
        waits[at + 2] = tid.read(data, base) << Integer.SIZE | target.read(data, base);
        waits[at + 3] = waker.read(data, base) << 1 | continues.read(data, base);
    }

    private void keepAtMost(int limit) {
        least = Math.max(least, shortest.read(globals, 0));
        while (true) {
            int kept = 0;
            for (int at = 0; at < WORDS * count; at += WORDS) {
                if (waits[at] >= least) {
                    System.arraycopy(waits, at, waits, WORDS * kept++, WORDS);
                }
            }
            count = kept;
            if (count <= limit) {
                return;
            }
            least += least / 2;
        }
    }

    void endPeriod() {
        keepAtMost(EXCESS * rate);
        long end = KernelClock.now();
        if (output.isEnabled()) {
            write(end);
        }
        // The emptier the list was, the faster the length falls.
        least = Math.max(SHORTEST_NANOS, (long) (least
                * Math.min(1, Math.max(0.25, Math.sqrt(2.0 * count / Math.max(1, rate))))));
        shortest.write(globals, 0, least);
        sent.write(globals, 0, 0);
        count = 0;
        start = end;
    }

    private void write(long end) {
        text.setLength(0);
        indexOfId.clear();
        indexOfKind.clear();
        long lastEnd = 0;
        for (int at = 0; at < WORDS * count; at += WORDS) {
            long ends = Math.floorDiv(waits[at + 1] - start, 1000);
            text.append(waits[at + 2] >>> Integer.SIZE).append(' ').append(indexOf((int) waits[at + 2]));
            text.append(' ').append(ends - lastEnd);
            text.append(' ').append(ends - Math.floorDiv(waits[at + 1] - waits[at] - start, 1000));
            if ((waits[at + 3] & 1) != 0) {
                text.append(WaitEvents.CONTINUES);
            }
            if (waits[at + 3] > 1) {
                text.append(' ').append(waits[at + 3] >> 1);
            }
            text.append('\n');
            lastEnd = ends;
        }
        record.clear()
                .set(WaitEvents.GROUP, group.id())
                .set(WaitEvents.COUNT, count)
                .set(WaitEvents.SHORTEST_TIME, least)
                .set(WaitEvents.PERIOD_MICROS, (end - start) / 1000)
                .set(WaitEvents.KINDS, Json.objects(indexOfKind.keySet(), (json, kind) -> kind.writeMembers(json)))
                .set(WaitEvents.LISTED, text.toString());
        output.emit(start, end - start, record);
    }

    private int indexOf(int id) {
        Integer index = indexOfId.get(id);
        if (index == null) {
            WaitKind kind = table.kind(id);
            boolean fits = indexOfKind.size() < MAX_KINDS || indexOfKind.containsKey(kind);
            index = indexOfKind.computeIfAbsent(
                    fits ? kind : WaitKind.other(kind.cause(), kind.idle()), first -> indexOfKind.size());
            indexOfId.put(id, index);
        }
        return index;
    }
}
