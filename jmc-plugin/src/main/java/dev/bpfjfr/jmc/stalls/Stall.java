package dev.bpfjfr.jmc.stalls;

import dev.bpfjfr.jmc.RecordedThread;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import java.util.Objects;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * One stall, even if it was recorded in pieces.
 *
 * @param event its longest piece
 * @param earlierTime how long it had lasted before the recording began
 * @param unfinished whether it outlasted the recording
 */
public record Stall(
        Cause cause, RecordedThread thread, long start, long end, Row event, long earlierTime, boolean unfinished)
        implements Span {
    private static final Pattern JDK_FRAME = Pattern.compile("(java|javax|jdk|sun|com\\.sun)\\.");

    Stall followedBy(Stall rest) {
        Row longest = rest.event.duration() > event.duration() ? rest.event : event;
        return new Stall(cause, thread, start, rest.end, longest, earlierTime, rest.unfinished);
    }

    /** As far as it is known, inside the recording or not. */
    public long fullNanos() {
        return earlierTime + nanos();
    }

    /** Many short sleeps are merged into one stall. This is the share of it, from 0 to 1, that lay between them. */
    public double awakeShare() {
        Long asleep = event.number("sleepTime");
        return asleep == null ? 0 : Math.max(0, 1 - (double) asleep / Math.max(1, event.duration()));
    }

    /** Whether it was a wait for work. */
    public boolean idle() {
        return cause == Cause.BLOCKED && event.flag("idle");
    }

    /** What the thread was doing, to follow "was". */
    public String description() {
        String subject = subject();
        return switch (cause) {
            case RUN_QUEUE -> {
                boolean alone = event.numberOr("culpritTime", 0) * 2 >= event.duration();
                yield subject == null ? "queued for a CPU" : "queued behind " + subject + (alone ? "" : " and others");
            }
            case THROTTLE -> "throttled by " + (subject == null ? "a CPU quota" : "the quota of cgroup " + subject);
            case PAGE_FAULT -> "in page faults" + (subject == null ? "" : " on " + subject);
            case BLOCKED ->
                (idle() ? "waiting in " : "blocked in ")
                        + Words.name(Objects.requireNonNullElse(event.text("syscall"), "the kernel"))
                        + (subject == null ? "" : " on " + subject);
            case RECLAIM -> "in " + (subject == null ? "memory reclaim" : subject);
        };
    }

    /** The process, cgroup, file, peer or kind of reclaim that it waited for; null if that is not known. */
    public @Nullable String subject() {
        String name = subjectName();
        if (name == null) {
            return null;
        } else if (cause != Cause.RUN_QUEUE) {
            return Words.name(name);
        } else if (isBehindOwnThread()) {
            return "this JVM's thread " + Words.name(name);
        }
        Long pid = event.number("culpritPid");
        Long hostPid = event.number("culpritHostPid");
        return Words.name(name)
                + (pid != null ? " (pid " + pid + ")" : hostPid != null ? " (host pid " + hostPid + ")" : "");
    }

    /** As it was recorded, which is cheaper to group by. */
    public @Nullable String subjectName() {
        return event.text(
                switch (cause) {
                    case RUN_QUEUE -> "culpritName";
                    case THROTTLE -> "cgroup";
                    case PAGE_FAULT -> "path";
                    case BLOCKED -> "target";
                    case RECLAIM -> "kind";
                });
    }

    public boolean isBehindOwnThread() {
        Long culprit = event.number("culpritPid");
        return culprit != null && culprit.equals(event.number("processId"));
    }

    public boolean isBehindAgent() {
        return isBehindOwnThread() && RecordedThread.isAgents(subjectName());
    }

    public @Nullable String javaStack() {
        return event.text("javaStack");
    }

    public @Nullable String kernelStack() {
        return event.text("kernelStack");
    }

    /** The innermost Java frame outside the JDK, or failing that the innermost. */
    public @Nullable String frame() {
        String stack = Objects.requireNonNullElse(javaStack(), "");
        return stack.lines()
                .filter(frame -> !JDK_FRAME.matcher(frame).lookingAt())
                .findFirst()
                .or(() -> stack.lines().findFirst())
                .map(Words::name)
                .orElse(null);
    }
}
