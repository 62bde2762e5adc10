package dev.bpfjfr.analysis.explain;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.text.KernelPhrases;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import org.jspecify.annotations.Nullable;

/** Chooses the templates for a part, which knows more than its activity: how often, and for whom. */
public final class PartPhrases {
    /** What an awaited thread did for less of a wait does not explain it. */
    public static final double MAIN_SHARE = 0.3;

    /** An answer often comes in a few pieces, which is not worth telling. */
    private static final int MANY_WAITS = 5;

    private PartPhrases() {}

    /** What the thread was doing, to follow "was". */
    public static Phrase of(Part part) {
        Activity activity = part.activity();
        Phrase doing = activity instanceof Activity.Stalled stalled
                ? KernelPhrases.of(stalled, part.count())
                : Phrases.of(activity);
        Part.Awaited awaited = part.awaited();
        if (awaited == null
                || (activity instanceof Activity.Waiting waiting && waiting.holder() != null)
                || (activity instanceof Activity.Stalled stalled && stalled.holder() != null)) {
            return doing;
        }
        Phrase who = (awaited.alone() ? Template.NAME : Template.AND_OTHERS)
                .of(awaited.thread().name());
        if (!part.cause().equals(CauseId.THREAD)) {
            return (isPinned(part) ? Template.PINNED_BY : Template.HELD_BY).of(doing, who);
        } else if (timedOut(activity)) {
            return Template.WITH_UNFINISHED_TASK.of(doing, who);
        } else if (activity instanceof Activity.Pending) {
            return Template.FROM.of(doing, who);
        }
        return activity instanceof Activity.Stalled
                ? Template.WAITING_FOR.of(who)
                : Template.UNTIL_WOKEN_BY.of(doing, who);
    }

    /** Whether it is a wait for a pinned carrier, whose pinner and its doings are known. */
    public static boolean isPinned(Part part) {
        return part.activity() instanceof Activity.Pending wait
                && wait.pinned()
                && part.awaited() != null
                && !part.parts().isEmpty();
    }

    /** The JVM records a peer's port apart from its address. */
    public static @Nullable String subject(Activity activity) {
        return activity instanceof Activity.Waiting wait && wait.port() != null
                ? wait.subject() + ":" + wait.port()
                : activity.subject();
    }

    public static boolean timedOut(Activity activity) {
        return (activity instanceof Activity.Waiting wait && wait.timedOut())
                || (activity instanceof Activity.Stalled stalled && stalled.timedOut());
    }

    /**
     * A part of several requests, with what mostly lay behind it.
     *
     * @param requests how many it adds up
     */
    public static Phrase withReason(Part part, int requests) {
        long each = part.count() / Math.max(1, requests);
        Phrase doing = part.activity() instanceof Activity.Stalled wait
                        && part.cause().equals(CauseId.SOCKET)
                        && each >= MANY_WAITS
                ? Template.PER_REQUEST.of(KernelPhrases.of(wait, each))
                : Phrases.of(part.activity());
        Part inner = part.parts().isEmpty() ? null : part.parts().get(0);
        if (inner == null
                || (inner.nanos() < MAIN_SHARE * part.nanos() && !(part.activity() instanceof Activity.AwaitingThread))
                || inner.activity() instanceof Activity.AwaitingThread) {
            return doing;
        }
        Phrase reason = withReason(inner, requests);
        if (part.cause().equals(CauseId.CPU) || part.activity() instanceof Activity.AwaitingThread) {
            return Template.MEANWHILE.of(doing, reason);
        }
        if (!part.cause().equals(CauseId.THREAD)) {
            return Template.WHOSE_HOLDER_WAS.of(doing, reason);
        }
        // Of a chain of threads, the last is what matters.
        return reason.template() == Template.FOR_THREAD_THAT_WAS ? reason : Template.FOR_THREAD_THAT_WAS.of(reason);
    }
}
