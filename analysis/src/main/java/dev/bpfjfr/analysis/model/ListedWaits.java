package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.interval.IntervalIndex;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitGroup;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The waits that {@code kernel.WaitList} holds one by one. There can be a thousand a second, so they are kept in arrays. */
public final class ListedWaits implements EventSink {
    /**
     * @param waker the thread that ended it, or that held the kernel lock
     * @param continues whether it is in the same system call, or on the same futex, as the sleep before
     */
    public record Listed(
            long start, long end, WaitKind kind, @Nullable RecordedThread waker, boolean continues)
            implements Interval {
        Listed wokenBy(@Nullable RecordedThread other) {
            return new Listed(start, end, kind, other, continues);
        }
    }

    private static final int WORDS = 3;

    /** One thread's waits in one event: for each its start, its end, and its kind and waker. */
    @SuppressWarnings("ArrayRecordComponent") // Blocks are never compared.
    private record Block(long start, long end, List<WaitKind> kinds, long[] words) implements Interval {}

    private record Period(long start, long end, long shortestNanos) implements Interval {}

    /** From the start of a thread's first summary to the end of its last. */
    private record Life(long start, long end) implements Interval {}

    private final Map<Long, List<Block>> blocks = new HashMap<>();
    private final Map<Long, IntervalIndex<Block>> indexes = new ConcurrentHashMap<>();
    private final List<Period> periods = new ArrayList<>();
    private IntervalIndex<Period> periodIndex = new IntervalIndex<>(List.of());
    private final Map<WaitKind, WaitKind> sharedKinds = new HashMap<>();

    /** The list has the kernel's ids, which the summaries tie to threads. The kernel reuses them. */
    private final Map<RecordedThread, Long> ids = new HashMap<>();

    private final Map<Long, Map<RecordedThread, Life>> threads = new HashMap<>();

    ListedWaits() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(WaitEvents.SUMMARY.name()) || type.equals(KernelEvents.THREAD_SUMMARY.name())) {
            return this::addThread;
        }
        return type.equals(WaitEvents.LIST.name()) ? this::addList : IGNORE;
    }

    private void addThread(Event summary) {
        RecordedThread thread = summary.thread();
        Long id = summary.number(CommonFields.OS_THREAD_ID);
        if (thread != null && id != null) {
            ids.put(thread, id);
            threads.computeIfAbsent(id, first -> new HashMap<>(2))
                    .merge(
                            thread,
                            new Life(summary.start(), summary.end()),
                            (one, other) -> new Life(Math.min(one.start, other.start), Math.max(one.end, other.end)));
        }
    }

    private void addList(Event list) {
        if (WaitGroup.BUSY.id().equals(list.text(WaitEvents.GROUP))) {
            periods.add(new Period(list.start(), list.end(), list.numberOr(WaitEvents.SHORTEST_TIME, Long.MAX_VALUE)));
        }
        List<WaitKind> kinds = WaitJson.kinds(list.text(WaitEvents.KINDS)).stream()
                .map(kind -> sharedKinds.computeIfAbsent(kind, first -> first))
                .toList();
        double nanosPerMicro = nanosPerMicro(list);
        Map<Long, LongStream.Builder> byId = new HashMap<>();
        long start = list.start();
        long ends = 0;
        for (NumberLines line = new NumberLines(list.text(WaitEvents.LISTED)); line.hasLine(); line.nextLine()) {
            long id = line.next();
            long kind = Objects.checkIndex(line.next(), kinds.size());
            ends += line.next();
            long length = line.next();
            boolean continues = line.skip(WaitEvents.CONTINUES);
            long waker = line.hasMore() ? line.next() : 0;
            byId.computeIfAbsent(id, first -> LongStream.builder())
                    .add(start + (long) ((ends - length) * nanosPerMicro))
                    .add(start + (long) (ends * nanosPerMicro))
                    .add(waker << Integer.SIZE | kind << 1 | (continues ? 1 : 0));
        }
        byId.forEach((id, built) -> {
            long[] words = built.build().toArray();
            blocks.computeIfAbsent(id, first -> new ArrayList<>())
                    .add(new Block(words[0], words[words.length - WORDS + 1], kinds, words));
        });
    }

    /** JFR's clock may run at a slightly different rate than it declares. A short period cannot show that. */
    static double nanosPerMicro(Event list) {
        long micros = list.numberOr(WaitEvents.PERIOD_MICROS, 0);
        return micros < 10_000 ? 1000 : (double) list.duration() / micros;
    }

    ListedWaits build() {
        periodIndex = new IntervalIndex<>(periods);
        return this;
    }

    /** Those that overlap an interval, in order. */
    public List<Listed> during(RecordedThread thread, Interval time) {
        Long id = ids.get(thread);
        List<Listed> found = new ArrayList<>();
        if (id == null || !blocks.containsKey(id)) {
            return found;
        }
        for (Block block : indexes.computeIfAbsent(id, first -> new IntervalIndex<>(requireNonNull(blocks.get(id))))
                .during(time)) {
            long[] words = block.words;
            for (int at = 0; at < words.length && words[at] < time.end(); at += WORDS) {
                if (words[at + 1] > time.start()) {
                    found.add(new Listed(
                            words[at],
                            words[at + 1],
                            block.kinds.get((int) words[at + 2] >> 1),
                            threadAt(words[at + 2] >>> Integer.SIZE, words[at + 1]),
                            (words[at + 2] & 1) != 0));
                }
            }
        }
        found.sort(Interval.BY_START);
        return found;
    }

    /** Of the threads that had this id, the one that was alive then, or else the last before. */
    private @Nullable RecordedThread threadAt(long id, long instant) {
        RecordedThread latest = null;
        long latestStart = Long.MIN_VALUE;
        for (Map.Entry<RecordedThread, Life> each :
                threads.getOrDefault(id, Map.of()).entrySet()) {
            long start = each.getValue().start;
            if (start <= instant && start > latestStart) {
                latest = each.getKey();
                latestStart = start;
            }
        }
        return latest;
    }

    /** The length from which all waits that ended in that time, but idle ones, are listed; {@link Long#MAX_VALUE} if none were. */
    public long shortestNanos(Interval time) {
        return periodIndex.during(time).stream()
                .mapToLong(Period::shortestNanos)
                .max()
                .orElse(Long.MAX_VALUE);
    }
}
