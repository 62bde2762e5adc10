package dev.bpfjfr.agent.jvm.virtual;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.jvm.threads.ThreadJson;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.VirtualWait;
import dev.bpfjfr.jfr.EventRelay;
import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import dev.bpfjfr.protocol.TokenBucket;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.layout.Json;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;

/** Writes {@code kernel.VirtualThreadList}, within a budget of bytes. */
public final class VirtualListWriter {
    private static final long BYTES_PER_SECOND = 30_000;
    private static final long BURST_BYTES = 2_000_000;

    /** About what a line takes, with its thread's name. */
    private static final int ENTRY_BYTES = 70;

    private static final int FEWEST_PER_GROUP = 20;

    /** A mount that has lasted this long is listed while it goes on, as it may never end. */
    private static final long LONG_MOUNT_NANOS = 1_000_000;

    private static final int MAX_DEFINED_STACKS = 1000;

    private final VirtualThreadList list;
    private final TimedThreads threads;
    private final EventRelay.Type type;
    private final TokenBucket bytes;
    private final Set<Long> definedStacks = new HashSet<>();
    private int mostPerGroup = VirtualThreadList.MOST_PER_GROUP;
    private long periodStart = System.nanoTime();

    public VirtualListWriter(VirtualThreadList list, TimedThreads threads, EventRelay relay, Throttle throttle) {
        this.list = list;
        this.threads = threads;
        type = relay.declare(VirtualEvents.LIST);
        double scale = throttle.perSecond() == Throttle.UNLIMITED ? 100 : throttle.scale();
        bytes = new TokenBucket((long) (BYTES_PER_SECOND * scale), (long) (BURST_BYTES * scale), System::nanoTime);
    }

    /** @param chunkEnding each chunk defines its own stacks */
    public void write(boolean chunkEnding) {
        long now = System.nanoTime();
        threads.forEachPlatform((carrier, state) -> {
            long since = state.mountedAt;
            Thread mounted = state.mounted;
            if (mounted != null && since == state.mountedAt && now - since >= LONG_MOUNT_NANOS) {
                list.addMount(mounted, (Thread) carrier, since, now, true);
            }
        });
        List<VirtualThreadList.Entry> entries = list.drain(mostPerGroup);
        try {
            if (!entries.isEmpty() && type.isEnabled()) {
                commit(longest(entries), now);
            }
        } finally {
            entries.forEach(VirtualThreadList.Entry::free);
            periodStart = now;
            if (chunkEnding || definedStacks.size() > MAX_DEFINED_STACKS) {
                definedStacks.clear();
            }
        }
    }

    /** The groups share the budget equally, and what one leaves goes to the others. */
    private List<VirtualThreadList.Entry> longest(List<VirtualThreadList.Entry> entries) {
        List<List<VirtualThreadList.Entry>> groups =
                entries.stream().collect(Collectors.groupingBy(entry -> entry.share)).values().stream()
                        .sorted(Comparator.comparingInt(List::size))
                        .toList();
        long room = Math.max(0, bytes.balance()) / ENTRY_BYTES;
        List<VirtualThreadList.Entry> kept = new ArrayList<>();
        for (int i = 0; i < groups.size(); i++) {
            long share = (room - kept.size()) / (groups.size() - i);
            mostPerGroup = (int) Math.max(FEWEST_PER_GROUP, Math.min(VirtualThreadList.MOST_PER_GROUP, share));
            groups.get(i).stream()
                    .sorted(Comparator.comparingLong(entry -> -entry.rank))
                    .limit(mostPerGroup)
                    .forEach(kept::add);
        }
        return kept;
    }

    private void commit(List<VirtualThreadList.Entry> entries, long now) {
        Map<WaitKind, Integer> kinds = new LinkedHashMap<>();
        Map<Long, Thread> named = new LinkedHashMap<>();
        Map<Long, String> newStacks = new LinkedHashMap<>();
        StringBuilder lines = new StringBuilder();
        for (VirtualThreadList.Entry entry : entries) {
            lines.append(entry.type)
                    .append(' ')
                    .append(id(entry.thread, named))
                    .append(' ')
                    .append(micros(entry.start));
            if (entry.type == VirtualEvents.STACK) {
                lines.append(' ').append(stackId(requireNonNull(entry.stack).get(), newStacks));
            } else {
                lines.append(' ')
                        .append(micros(entry.end) - micros(entry.start))
                        .append(' ')
                        .append(id(entry.carrier, named));
            }
            if (entry.type == VirtualEvents.WAIT) {
                lines.append(' ').append(micros(entry.wokenAt) - micros(entry.start));
                lines.append(' ')
                        .append(kinds.computeIfAbsent(
                                VirtualWait.kind(entry.subject, entry.code), first -> kinds.size()));
                lines.append(' ')
                        .append(entry.blocker)
                        .append(' ')
                        .append(entry.releaserId != 0 ? entry.releaserId : id(entry.waker, named));
            }
            lines.append('\n');
        }
        namePlatformReleasers(entries, named);
        ByteBuffer record = new RecordWriter(VirtualEvents.LIST)
                .set(WaitEvents.COUNT, entries.size())
                .set(WaitEvents.PERIOD_MICROS, micros(now))
                .set(WaitEvents.KINDS, Json.objects(kinds.keySet(), (json, kind) -> kind.writeMembers(json)))
                .set(VirtualEvents.THREADS, Json.objects(named.values(), ThreadJson::writeMembers))
                .set(
                        VirtualEvents.STACKS,
                        Json.objects(
                                newStacks.entrySet(),
                                (json, stack) -> json.name(VirtualEvents.STACK_ID)
                                        .value(stack.getKey())
                                        .name(CommonFields.JAVA_STACK.name())
                                        .value(stack.getValue())))
                .set(VirtualEvents.ENTRIES, lines.toString())
                .finish();
        bytes.spend(record.limit());
        type.commit(periodStart, now - periodStart, record);
    }

    /** A virtual one has entries of its own. */
    private static void namePlatformReleasers(List<VirtualThreadList.Entry> entries, Map<Long, Thread> named) {
        Set<Long> ids = entries.stream()
                .filter(entry -> entry.type == VirtualEvents.WAIT && entry.releaserId != 0)
                .map(entry -> entry.releaserId)
                .collect(Collectors.toSet());
        if (!named.keySet().containsAll(ids)) {
            OsThreadIds.liveThreads().stream()
                    .filter(thread -> ids.contains(thread.getId()))
                    .forEach(thread -> id(thread, named));
        }
    }

    private long micros(long time) {
        return Math.floorDiv(time - periodStart, 1000);
    }

    private static long id(@Nullable Thread thread, Map<Long, Thread> named) {
        if (thread != null && (!thread.getName().isEmpty() || !TimedThreads.isVirtual(thread))) {
            named.put(thread.getId(), thread);
        }
        return thread == null ? 0 : thread.getId();
    }

    /** A hash, so that the lists of several runs or sessions of {@code attach} in one file agree. */
    private long stackId(String stack, Map<Long, String> newStacks) {
        long id = (long) stack.length() << Integer.SIZE | Integer.toUnsignedLong(stack.hashCode());
        if (definedStacks.add(id)) {
            newStacks.put(id, stack);
        }
        return id;
    }
}
