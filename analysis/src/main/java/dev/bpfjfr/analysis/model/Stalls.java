package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Collects the stalls of the application's threads and the JVM's. The agent's own hold nobody up, and are left out. */
final class Stalls implements EventSink {
    /** Each chunk ties JFR's ticks to the wall clock anew, so the pieces of a stall do not meet exactly. */
    private static final long CHUNK_CLOCK_ERROR_NANOS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final Pattern PIPE_FRAME = Pattern.compile("(?m)^((anon_|fifo_)?pipe_(read|write)|fifo_open)");
    private static final Pattern SOCKET_FRAME = Pattern.compile(
            "(?m)^_*(sock_(read_iter|write_iter|recvmsg|sendmsg)|sys_(connect|accept|recv|send(to|m)))");

    private final Map<StallCause, List<Stall>> byCause = new EnumMap<>(StallCause.class);

    /** One copy of each, since the same few stacks are most of a recording's bytes. */
    private final Map<String, String> texts = new HashMap<>();

    private final Map<Activity.Stalled, Activity.Stalled> activities = new HashMap<>();
    private final Map<String, CauseId> causesOfStacks = new HashMap<>();

    @Override
    public Consumer<Event> forType(String type) {
        for (StallCause cause : StallCause.values()) {
            if (cause.type().equals(type)) {
                List<Stall> stalls = byCause.computeIfAbsent(cause, first -> new ArrayList<>());
                return event -> {
                    RecordedThread thread = event.thread();
                    if (thread != null && !thread.belongsToAgent()) {
                        stalls.add(read(cause, thread, event));
                    }
                };
            }
        }
        return IGNORE;
    }

    private Stall read(StallCause cause, RecordedThread thread, Event event) {
        long start = event.start();
        long nanos = event.duration();
        long culpritNanos = event.numberOr(Fields.CULPRIT_TIME, 0);
        Long asleep = event.number(Fields.SLEEP_TIME);
        String subject = event.text(cause.subject());
        String kernelStack = shared(event.text(CommonFields.KERNEL_STACK));
        Activity.Stalled activity = new Activity.Stalled(
                cause,
                cause == StallCause.BLOCKED ? causeOfSleep(subject, kernelStack) : cause.id(),
                subject,
                event.text(Fields.SYSCALL),
                event.flag(Fields.IDLE),
                cause == StallCause.RUN_QUEUE && subject != null ? culprit(event, 2 * culpritNanos >= nanos) : null);
        Stall.Details details = new Stall.Details(
                activities.computeIfAbsent(activity, first -> first),
                nanos,
                asleep == null ? 0 : Math.max(0, 1 - (double) asleep / Math.max(1, nanos)),
                culpritNanos,
                shared(event.text(CommonFields.JAVA_STACK)),
                kernelStack,
                event.text(Fields.VIRTUAL_THREAD));
        return new Stall(
                thread,
                start,
                start + nanos,
                event.numberOr(Fields.EARLIER_TIME, 0),
                event.flag(Fields.IN_PROGRESS),
                details);
    }

    private static Activity.Culprit culprit(Event event, boolean alone) {
        Long pid = event.number(Fields.CULPRIT_PID);
        boolean own = pid != null && pid.equals(event.number(CommonFields.PROCESS_ID));
        return new Activity.Culprit(own, pid, event.number(Fields.CULPRIT_HOST_PID), alone);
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
