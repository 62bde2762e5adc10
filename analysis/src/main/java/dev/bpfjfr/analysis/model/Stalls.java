package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Collects the stalls of the application's threads and the JVM's. The agent's own hold nobody up, and are left out. */
final class Stalls implements EventSink {
    /** Each chunk ties JFR's ticks to the wall clock anew, so the pieces of a stall do not meet exactly. */
    static final long CHUNK_CLOCK_ERROR_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final Pattern PIPE_FRAME = Pattern.compile("(?m)^((anon_|fifo_)?pipe_(read|write)|fifo_open)");
    private static final Pattern SOCKET_FRAME = Pattern.compile(
            "(?m)^_*(sock_(read_iter|write_iter|recvmsg|sendmsg)|sys_(connect|accept|recv|send(to|m)))");

    private static final Pattern WRITE_FAULT_FRAME = Pattern.compile("page_mkwrite|do_wp_page|do_shared_fault");

    private static final Map<String, String> STOP_KINDS = Map.of(
            "do_signal_stop", "signal",
            "ptrace_stop", "debugger",
            "do_freezer_trap", "cgroup freezer",
            "__refrigerator", "cgroup freezer");

    private final Map<StallCause, List<Stall>> byCause = new EnumMap<>(StallCause.class);
    private final List<OmittedStalls> omitted = new ArrayList<>();
    private final Map<String, Optional<String>> stopKinds = new HashMap<>();

    /** One copy of each, since the same few stacks are most of a recording's bytes. */
    private final Map<String, String> texts = new HashMap<>();

    private final Map<Activity.Stalled, Activity.Stalled> activities = new HashMap<>();
    private final Map<String, Optional<WaitDetail>> detailsOfStacks = new HashMap<>();
    private final Map<String, CauseId> causesOfStacks = new HashMap<>();

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(OmittedEvent.LAYOUT.name())) {
            return this::addOmitted;
        }
        StallCause cause = causeOf(type);
        return cause == null ? IGNORE : event -> add(cause, event);
    }

    private static @Nullable StallCause causeOf(@Nullable String type) {
        return Stream.of(StallCause.values())
                .filter(cause -> cause.type().equals(type))
                .findFirst()
                .orElse(null);
    }

    private void add(StallCause cause, Event event) {
        RecordedThread thread = event.thread();
        if (thread != null && !thread.belongsToAgent()) {
            Stall stall = new Stall(
                    thread,
                    event.start(),
                    event.end(),
                    event.numberOr(Fields.EARLIER_TIME, 0),
                    event.flag(Fields.IN_PROGRESS),
                    details(cause, event.text(cause.subject()), event.duration(), event));
            byCause.computeIfAbsent(stall.cause(), first -> new ArrayList<>()).add(stall);
        }
    }

    private void addOmitted(Event event) {
        StallCause cause = causeOf(event.text(OmittedEvent.TYPE));
        if (cause != null) {
            long nanos = event.numberOr(OmittedEvent.STALL_TIME, 0);
            omitted.add(new OmittedStalls(
                    new OmittedStalls.Period(event.start(), event.end()),
                    event.numberOr(OmittedEvent.COUNT, 0),
                    nanos,
                    details(cause, event.text(OmittedEvent.SUBJECT), nanos, event)));
        }
    }

    private Stall.Details details(StallCause cause, @Nullable String subject, long nanos, Event event) {
        long culpritNanos = event.numberOr(Fields.CULPRIT_TIME, 0);
        Long asleep = event.number(Fields.SLEEP_TIME);
        String javaStack = shared(event.text(CommonFields.JAVA_STACK));
        String kernelStack = shared(event.text(CommonFields.KERNEL_STACK));
        String stopKind = cause == StallCause.BLOCKED ? stopKindIn(kernelStack) : null;
        Activity.Stalled activity = stopKind != null
                ? Activity.Stalled.of(new WaitKind(CauseId.STOPPED, stopKind, null, null, false, false))
                : new Activity.Stalled(
                        cause,
                        causeOf(cause, event.text(Fields.CAUSE), subject, kernelStack),
                        subject,
                        event.text(Fields.SYSCALL),
                        event.flag(Fields.IDLE),
                        cause == StallCause.RUN_QUEUE && subject != null
                                ? culprit(event, 2 * culpritNanos >= nanos)
                                : null,
                        detailOf(cause, event.text(Fields.DETAIL), kernelStack),
                        event.flag(Fields.TIMED_OUT),
                        event.text(Fields.HOLDER));
        return new Stall.Details(
                activities.computeIfAbsent(activity, first -> first),
                nanos,
                asleep == null ? 0 : Math.max(0, 1 - (double) asleep / Math.max(1, nanos)),
                culpritNanos,
                event.numberOr(Fields.CPU_IDLE_TIME, 0),
                javaStack,
                kernelStack,
                event.text(Fields.VIRTUAL_THREAD),
                event.flag(CommonFields.ESTIMATED));
    }

    private CauseId causeOf(
            StallCause type, @Nullable String recorded, @Nullable String subject, @Nullable String kernelStack) {
        if (recorded != null && !recorded.equals(CauseId.UNKNOWN.id())) {
            return new CauseId(recorded);
        }
        return type == StallCause.BLOCKED ? causeOfSleep(subject, kernelStack) : type.id();
    }

    /** Only its stack tells a write fault on arm64, or either of these in a recording of format 1. */
    private @Nullable WaitDetail detailOf(StallCause type, @Nullable String recorded, @Nullable String kernelStack) {
        if (recorded != null || kernelStack == null || (type != StallCause.PAGE_FAULT && type != StallCause.BLOCKED)) {
            return WaitDetail.ofId(recorded);
        }
        return detailsOfStacks
                .computeIfAbsent(
                        kernelStack,
                        stack -> stack.contains("balance_dirty_pages")
                                ? Optional.of(WaitDetail.DIRTY_PAGES)
                                : Optional.of(WaitDetail.WRITE_FAULT)
                                        .filter(unused ->
                                                WRITE_FAULT_FRAME.matcher(stack).find()))
                .orElse(null);
    }

    /** Recordings of format 1 have stops as {@code kernel.Blocked}. */
    private @Nullable String stopKindIn(@Nullable String kernelStack) {
        return kernelStack == null
                ? null
                : stopKinds
                        .computeIfAbsent(
                                kernelStack,
                                stack -> stack.lines()
                                        .map(STOP_KINDS::get)
                                        .filter(Objects::nonNull)
                                        .findFirst())
                        .orElse(null);
    }

    private static Activity.Culprit culprit(Event event, boolean heldHalf) {
        Long pid = event.number(Fields.CULPRIT_PID);
        boolean own = event.flag(OmittedEvent.OWN_CULPRIT)
                || (pid != null && pid.equals(event.number(CommonFields.PROCESS_ID)));
        boolean several = event.flag(Fields.SEVERAL_CULPRITS);
        return new Activity.Culprit(
                own,
                pid,
                event.number(Fields.CULPRIT_HOST_PID),
                event.text(Fields.CULPRIT_CGROUP),
                several,
                heldHalf && !several);
    }

    /** A path alone does not prove a file: named pipes and Unix sockets have one too. */
    private CauseId causeOfSleep(@Nullable String target, @Nullable String kernelStack) {
        if (kernelStack == null) {
            return CauseId.UNKNOWN;
        }
        CauseId shown = causesOfStacks.computeIfAbsent(
                kernelStack,
                stack -> PIPE_FRAME.matcher(stack).find()
                        ? CauseId.PIPE
                        : SOCKET_FRAME.matcher(stack).find() ? CauseId.SOCKET : CauseId.UNKNOWN);
        // A peer's address has no slash, nor has the name of a descriptor such as an eventfd.
        return shown.equals(CauseId.UNKNOWN) && target != null && target.contains("/") ? CauseId.FILE : shown;
    }

    private @Nullable String shared(@Nullable String text) {
        return text == null ? null : texts.computeIfAbsent(text, first -> first);
    }

    List<OmittedStalls> omitted() {
        return List.copyOf(omitted);
    }

    /** Each cause's stalls in order of their start, with the pieces that chunks' ends made of one joined again. */
    Map<StallCause, List<Stall>> build() {
        Map<StallCause, List<Stall>> joined = new EnumMap<>(StallCause.class);
        byCause.forEach((cause, pieces) -> joined.put(cause, join(pieces)));
        return joined;
    }

    private static List<Stall> join(List<Stall> pieces) {
        pieces.sort(Interval.BY_START);
        List<Stall> joined = new ArrayList<>(pieces.size());
        Map<RecordedThread, Integer> unfinished = new HashMap<>();
        for (Stall piece : pieces) {
            Integer before = unfinished.remove(piece.thread());
            int index;
            if (before != null
                    && piece.earlierNanos() > 0
                    && piece.start() - joined.get(before).end() < CHUNK_CLOCK_ERROR_NANOS) {
                index = before;
                joined.set(index, joined.get(index).followedBy(piece));
            } else {
                index = joined.size();
                joined.add(piece);
            }
            if (piece.unfinished()) {
                unfinished.put(piece.thread(), index);
            }
        }
        return joined;
    }
}
