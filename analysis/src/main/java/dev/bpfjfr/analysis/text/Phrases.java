package dev.bpfjfr.analysis.text;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.Coverage;
import dev.bpfjfr.analysis.model.JavaStacks;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.protocol.catalog.CauseId;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chooses the templates for the model's values. */
public final class Phrases {
    private Phrases() {}

    /** What a thread was doing, to follow "was". */
    public static Phrase of(Activity activity) {
        if (activity instanceof Activity.Stalled stalled) {
            return KernelPhrases.of(stalled, 1);
        } else if (activity instanceof Activity.Running running) {
            return running.subject() == null
                    ? Template.ON_CPU.of()
                    : Template.IN.of(JavaStacks.shortened(running.subject()));
        } else if (activity instanceof Activity.Waiting waiting) {
            return waiting(waiting);
        } else if (activity instanceof Activity.Pending pending) {
            return pending(pending);
        } else if (activity instanceof Activity.Paused paused) {
            return switch (paused.kind()) {
                case GC -> Template.IN_GC_PAUSE.of();
                case VM_OPERATION -> Template.IN_VM_OPERATION.of(paused.subject());
                case REACHING_SAFEPOINT -> Template.IN_REACHING_SAFEPOINT.of();
            };
        } else if (activity instanceof Activity.Unrecorded unrecorded) {
            return switch (unrecorded) {
                case RUNNING_OR_SHORT_WAITS -> Template.RUNNING_OR_SHORT_WAITS.of();
                case ASLEEP -> Template.ASLEEP.of();
                case UNSAMPLED -> Template.UNSAMPLED.of();
                case UNACCOUNTED -> Template.UNACCOUNTED.of();
            };
        }
        return activity.subject() == null ? Template.WITH_GC_THREAD.of() : Template.WITH_THREAD.of(activity.subject());
    }

    public static Phrase culprit(@Nullable String name, Activity.Culprit culprit) {
        if (culprit.ownThread()) {
            return Template.OWN_THREAD.of(name);
        }
        return process(name, culprit.pid(), culprit.hostPid());
    }

    static Phrase process(@Nullable String name, @Nullable Number pid, @Nullable Number hostPid) {
        if (pid != null) {
            return Template.PROCESS.of(name, pid);
        }
        return hostPid != null ? Template.HOST_PROCESS.of(name, hostPid) : Template.NAME.of(name);
    }

    private static Phrase pending(Activity.Pending work) {
        if (work.cause().equals(CauseId.EXECUTOR_QUEUE)) {
            return work.subject() == null ? Template.IN_EXECUTOR_QUEUE.of() : Template.IN_QUEUE_OF.of(work.subject());
        } else if (work.cause().equals(CauseId.ACCEPT_QUEUE)) {
            return Template.IN_SERVER_QUEUE.of();
        }
        return (work.cause().equals(CauseId.CARRIER) ? Template.WAITING_FOR_CARRIER : Template.WAITING_FOR_ANSWER).of();
    }

    private static Phrase waiting(Activity.Waiting wait) {
        Template kind = switch (wait.kind()) {
            case MONITOR_ENTER -> Template.MONITOR_ENTER;
            case MONITOR_WAIT -> Template.MONITOR_WAIT;
            case Z_ALLOCATION -> Template.Z_ALLOCATION;
            case PARK -> Template.PARK;
            case SLEEP -> Template.SLEEP;
            case SOCKET_READ -> Template.SOCKET_READ;
            case SOCKET_WRITE -> Template.SOCKET_WRITE;
            case FILE_READ -> Template.FILE_READ;
            case FILE_WRITE -> Template.FILE_WRITE;
            case FILE_FORCE -> Template.FILE_FORCE;
        };
        Phrase named = wait.port() == null
                ? on(kind.of(), wait.kind().isAsleepThroughout() ? withoutPackage(wait.subject()) : wait.subject())
                : Template.ON_PORT.of(kind.of(), wait.subject(), wait.port());
        if (wait.timedOut()) {
            return Template.UNTIL_TIMEOUT.of(named);
        }
        return wait.holder() == null ? named : Template.LAST_HELD_BY.of(named, wait.holder());
    }

    private static @Nullable String withoutPackage(@Nullable String className) {
        return className == null ? null : className.substring(className.lastIndexOf('.') + 1);
    }

    static Phrase on(Phrase doing, @Nullable Object subject) {
        return subject == null ? doing : Template.ON.of(doing, subject);
    }

    public static Phrase of(Coverage.BlindSpot blindSpot) {
        return switch (blindSpot.reason()) {
            case NO_AGENT -> Template.NO_AGENT.of();
            case FEATURE_OFF -> Template.FEATURE_OFF.of(blindSpot.feature());
            case ONLY_SAMPLED -> Template.NEEDS_BPF.of();
            case TYPE_UNAVAILABLE -> Template.TYPE_UNAVAILABLE.of(blindSpot.type());
            case TYPE_DISABLED -> Template.TYPE_DISABLED.of(blindSpot.type());
        };
    }

    /** What a reader must know of a recording in which sampling stood in for BPF. */
    public static Phrase ofSampling(Coverage coverage) {
        return (coverage.isOnlySampled() ? Template.SAMPLED : Template.PARTLY_SAMPLED).of();
    }

    /** The subject of a sentence about a program. */
    public static Phrase of(RecordedProgram program) {
        Phrase named = Template.PROGRAM.of(program.name(), program.id());
        Phrase loader = loader(program);
        return on(
                loader == null ? named : Template.PROGRAM_OF.of(named, loader),
                program.attachments().isEmpty() ? null : String.join(" and ", program.attachments()));
    }

    /** Who loaded a program; null if that was not seen. */
    public static @Nullable Phrase loader(RecordedProgram program) {
        String name = program.loaderName() == null || program.loaderName().isBlank() ? null : program.loaderName();
        if (program.own()) {
            return Template.NAME.of("bpfjfr");
        } else if (program.loaderPid() == null) {
            return name == null ? null : Template.NAME.of(name);
        }
        return name == null
                ? Template.UNNAMED_PROCESS.of(program.loaderPid())
                : Template.PROCESS.of(name, program.loaderPid());
    }

    /** What makes the list of programs incomplete. */
    public static List<Phrase> caveats(ProgramCatalog catalog) {
        return Stream.concat(
                        catalog.limitations().stream()
                                .map(limit -> Template.FEATURE_LIMITED.of(limit.feature(), limit.reason())),
                        catalog.lossySources().stream().map(Template.PROGRAM_RECORDS_LOST::of))
                .toList();
    }
}
