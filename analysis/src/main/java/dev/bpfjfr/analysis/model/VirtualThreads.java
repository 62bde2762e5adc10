package dev.bpfjfr.analysis.model;

import static java.util.Objects.requireNonNull;

import com.google.gson.JsonObject;
import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.JsonLists;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.analysis.model.ListedWaits.Listed;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.VirtualEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.LongFunction;
import java.util.function.LongUnaryOperator;
import java.util.stream.Stream;

/** The mounts and waits of virtual threads that {@code kernel.VirtualThreadList} holds. */
public final class VirtualThreads implements EventSink {
    private static final WaitKind FOR_CARRIER = new WaitKind(CauseId.CARRIER, null, null, null, false, false);

    public record Mount(RecordedThread thread, RecordedThread carrier, long start, long end) implements Interval {}

    /** @param blocker the identity hash of what it parked on, or 0 */
    private record Unmounted(Listed listed, long blocker) implements Interval {
        @Override
        public long start() {
            return listed.start();
        }

        @Override
        public long end() {
            return listed.end();
        }
    }

    private record Stack(RecordedThread thread, long time, long id) {}

    private final ByThread<Unmounted> waits = new ByThread<>();
    private final ByThread<Mount> mountsByThread = new ByThread<>();
    private final ByThread<Mount> mountsByCarrier = new ByThread<>();
    private final Map<RecordedThread, List<Mount>> unmerged = new HashMap<>();
    private final Map<WaitKind, WaitKind> sharedKinds = new HashMap<>();
    private final Map<Long, String> stackTexts = new HashMap<>();
    private final List<Stack> stacks = new ArrayList<>();

    private final Interval loaded;

    VirtualThreads(Interval loaded) {
        this.loaded = loaded;
    }

    @Override
    public Consumer<Event> forType(String type) {
        return type.equals(VirtualEvents.LIST.name()) ? this::addList : IGNORE;
    }

    private void addList(Event list) {
        if (list.start() > loaded.end()) {
            return;
        }
        // A stack is defined by the first list in its chunk that has it.
        for (JsonObject json : JsonLists.objects(list.text(VirtualEvents.STACKS))) {
            stackTexts.put(
                    json.get(VirtualEvents.STACK_ID).getAsLong(),
                    json.get(CommonFields.JAVA_STACK.name()).getAsString());
        }
        if (list.touches(loaded)) {
            addEntries(list);
        }
    }

    private void addEntries(Event list) {
        List<WaitKind> kinds = WaitJson.kinds(list.text(WaitEvents.KINDS)).stream()
                .map(kind -> sharedKinds.computeIfAbsent(kind, first -> first))
                .toList();
        Map<Long, RecordedThread> named = new HashMap<>();
        for (JsonObject json : JsonLists.objects(list.text(VirtualEvents.THREADS))) {
            RecordedThread thread = requireNonNull(RequestSpan.threadIn(json));
            named.put(thread.javaId(), thread);
        }
        LongFunction<RecordedThread> threads =
                id -> named.computeIfAbsent(id, unnamed -> RecordedThread.ofJava(id, null, true));
        double nanosPerMicro = ListedWaits.nanosPerMicro(list);
        long listStart = list.start();
        LongUnaryOperator times = micros -> listStart + (long) (micros * nanosPerMicro);
        for (NumberLines line = new NumberLines(list.text(VirtualEvents.ENTRIES)); line.hasLine(); line.nextLine()) {
            addEntry(line, kinds, threads, times);
        }
    }

    private void addEntry(
            NumberLines line, List<WaitKind> kinds, LongFunction<RecordedThread> threads, LongUnaryOperator times) {
        boolean isStack = line.skip(VirtualEvents.STACK);
        boolean isMount = line.skip(VirtualEvents.MOUNT);
        if (!isStack && !isMount && !line.skip(VirtualEvents.WAIT)) {
            return;
        }
        RecordedThread thread = threads.apply(line.next());
        long startMicros = line.next();
        long start = times.applyAsLong(startMicros);
        if (isStack) {
            stacks.add(new Stack(thread, start, line.next()));
            return;
        }
        long end = times.applyAsLong(startMicros + line.next());
        RecordedThread carrier = threads.apply(line.next());
        if (isMount) {
            unmerged.computeIfAbsent(carrier, first -> new ArrayList<>()).add(new Mount(thread, carrier, start, end));
            return;
        }
        long wokenAt = times.applyAsLong(startMicros + line.next());
        WaitKind kind = kinds.get((int) line.next());
        long blocker = line.next();
        long waker = line.next();
        addWait(thread, new Listed(start, wokenAt, kind, waker == 0 ? null : threads.apply(waker), false), blocker);
        addWait(thread, new Listed(wokenAt, end, FOR_CARRIER, carrier, false), 0);
    }

    private void addWait(RecordedThread thread, Listed wait, long blocker) {
        if (wait.nanos() > 0) {
            waits.add(thread, new Unmounted(wait, blocker));
        }
    }

    /** JFR has no event for a virtual thread's park, nor a sample of one. These stand in for both. */
    VirtualThreads build(ThreadIntervals threads, Samples samples) {
        unmerged.values().forEach(this::addMounts);
        unmerged.clear();
        ByThread<Samples.Sample> sampled = new ByThread<>();
        for (Stack stack : stacks) {
            String text = stackTexts.get(stack.id);
            if (text != null && !text.isEmpty()) {
                Samples.Sample sample = new Samples.Sample(stack.time, () -> text);
                sampled.add(stack.thread, sample);
                samples.addInNative(stack.thread, sample);
            }
        }
        stacks.clear();
        waits.all()
                .forEach((thread, all) -> all.forEach(wait -> {
                    if (Activity.of(wait.listed.kind()) instanceof Activity.Waiting activity) {
                        String stack = sampled.during(thread, wait).stream()
                                .map(Samples.Sample::stack)
                                .findAny()
                                .orElse(null);
                        threads.add(
                                thread,
                                new ThreadIntervals.Wait(
                                        activity, wait.start(), wait.end(), stack, wait.blocker, null, true));
                    }
                }));
        return this;
    }

    /** A long mount is listed in each period that it reaches. */
    private void addMounts(List<Mount> ofCarrier) {
        ofCarrier.sort(Interval.BY_START);
        for (int i = 0; i < ofCarrier.size(); ) {
            Mount mount = ofCarrier.get(i++);
            for (;
                    i < ofCarrier.size()
                            && ofCarrier.get(i).thread.equals(mount.thread)
                            && ofCarrier.get(i).start < mount.middle();
                    i++) {
                mount = new Mount(mount.thread, mount.carrier, mount.start, Math.max(mount.end, ofCarrier.get(i).end));
            }
            mountsByThread.add(mount.thread, mount);
            mountsByCarrier.add(mount.carrier, mount);
        }
    }

    /** The virtual threads that have a wait or a mount. */
    Stream<RecordedThread> threads() {
        return Stream.concat(waits.all().keySet().stream(), mountsByThread.all().keySet().stream())
                .distinct();
    }

    public boolean isEmpty() {
        return waits.all().isEmpty() && mountsByThread.all().isEmpty();
    }

    public boolean has(RecordedThread thread) {
        return waits.all().containsKey(thread) || mountsByThread.all().containsKey(thread);
    }

    boolean isCarrier(RecordedThread thread) {
        return mountsByCarrier.all().containsKey(thread);
    }

    /** Those that overlap an interval, in order. The waker of a wait for a carrier is the carrier that ended it. */
    public List<Listed> waits(RecordedThread thread, Interval during) {
        return waits.during(thread, during).stream().map(Unmounted::listed).toList();
    }

    /** Likewise. */
    public List<Mount> mounts(RecordedThread thread, Interval during) {
        return mountsByThread.during(thread, during);
    }

    /** Likewise. */
    public List<Mount> mountsOn(RecordedThread carrier, Interval during) {
        return mountsByCarrier.during(carrier, during);
    }
}
