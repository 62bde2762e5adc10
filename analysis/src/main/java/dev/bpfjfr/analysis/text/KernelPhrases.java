package dev.bpfjfr.analysis.text;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Chooses the templates for a wait as the kernel saw it. */
public final class KernelPhrases {
    private static final Set<String> SYNCS = Set.of("fsync", "fdatasync", "msync", "sync", "syncfs", "sync_file_range");

    /** These say nothing of what the thread wanted to do with the socket. */
    private static final Pattern POLLING = Pattern.compile("p?poll|p?select6?|epoll_.*");

    private KernelPhrases() {}

    public static boolean isSync(Activity.Stalled wait) {
        return SYNCS.contains(String.valueOf(wait.syscall()));
    }

    /** What a thread was doing in so many such waits, to follow "was". */
    public static Phrase of(Activity.Stalled wait, long count) {
        Phrase doing = doing(wait, count);
        Template detail = wait.detail() == null ? null : because(wait.detail());
        doing = detail == null ? doing : detail.of(doing);
        doing = wait.holder() == null ? doing : Template.HELD_BY.of(doing, wait.holder());
        return wait.timedOut() ? Template.UNTIL_TIMEOUT.of(doing) : doing;
    }

    /** A cause with no wording of its own is named by its label in the catalogue. */
    private static Phrase doing(Activity.Stalled wait, long count) {
        String subject = wait.subject();
        Object named = WaitKind.OTHER.equals(subject) ? Template.OTHER_TARGETS.of() : subject;
        if (wait.cause().equals(CauseId.KERNEL_LOCK)) {
            return Template.WAITING_FOR.of(lock(wait));
        }
        return switch (wait.type()) {
            case RUN_QUEUE -> queued(wait, named);
            case THROTTLE -> subject == null ? Template.THROTTLED.of() : Template.THROTTLED_BY.of(named);
            case STOPPED -> subject == null ? Template.STOPPED.of() : Template.STOPPED_BY.of(named);
            case PAGE_FAULT ->
                Phrases.on(
                        (wait.detail() == WaitDetail.WRITE_FAULT ? Template.IN_WRITE_FAULTS : Template.IN_PAGE_FAULTS)
                                .of(),
                        named);
            case BLOCKED -> asleep(wait, named, count);
            default ->
                wait.type() == StallCause.RECLAIM && subject != null
                        ? Template.IN.of(named)
                        : Phrases.on(Template.IN.of(wait.type().legend().label()), named);
        };
    }

    private static Phrase queued(Activity.Stalled wait, @Nullable Object named) {
        Activity.Culprit culprit = wait.culprit();
        if (culprit != null) {
            return (culprit.alone() ? Template.QUEUED_BEHIND : Template.QUEUED_BEHIND_SEVERAL)
                    .of(Phrases.culprit(wait.subject(), culprit));
        } else if (wait.detail() == WaitDetail.OWN_THREADS) {
            return Template.QUEUED_BEHIND_OWN.of();
        } else if (wait.detail() == WaitDetail.KERNEL_THREADS) {
            return Template.QUEUED_BEHIND_KERNEL.of();
        } else if (wait.detail() == WaitDetail.IDLE_CPU) {
            return Template.QUEUED_FOR_IDLE_CPU.of();
        }
        return named == null ? Template.QUEUED.of() : Template.QUEUED_BEHIND.of(named);
    }

    private static Phrase asleep(Activity.Stalled wait, @Nullable Object named, long count) {
        WaitDetail detail = wait.detail();
        if (wait.cause().equals(CauseId.THREAD)) {
            return Template.WAITING_FOR_A_THREAD.of();
        } else if (wait.cause().equals(CauseId.SLEEP)) {
            return Template.IN_A_TIMED_SLEEP.of();
        } else if ("rt_sigsuspend".equals(wait.syscall())) {
            return Template.SUSPENDED.of();
        } else if (named != null && (detail == WaitDetail.CONNECT || detail == WaitDetail.CONNECT_RETRIED)) {
            return Template.CONNECTING_TO.of(named);
        } else if (wait.cause().equals(CauseId.FILE) && WaitKind.OTHER.equals(wait.subject())) {
            return Template.WAITING_FOR_OTHER_FILES.of();
        } else if (named != null && count > 1 && isSync(wait)) {
            return Template.IN_SYNCS_OF.of(count, named);
        } else if (wait.cause().equals(CauseId.SOCKET)) {
            Object peer = named != null
                    ? (detail == WaitDetail.MORE_DATA ? Template.MORE_DATA_FROM.of(named) : named)
                    : detail == WaitDetail.NEXT_REQUEST ? Template.A_CLIENT.of() : Template.A_SOCKET.of();
            if (count > 1) {
                return Template.IN_WAITS_FOR.of(count, peer);
            } else if (POLLING.matcher(String.valueOf(wait.syscall())).matches()
                    || named == null
                    || wait.syscall() == null) {
                return Template.WAITING_FOR.of(peer);
            }
        }
        return Phrases.on(
                (wait.idle() ? Template.WAITING_IN : Template.BLOCKED_IN)
                        .of(wait.syscall() == null ? Template.THE_KERNEL.of() : wait.syscall()),
                named);
    }

    /** The kernel lock that a wait was for. */
    public static Phrase lock(Activity.Stalled wait) {
        WaitDetail detail = Objects.requireNonNullElse(wait.detail(), WaitDetail.MUTEX);
        Template lock = Map.of(
                        WaitDetail.MMAP_LOCK, Template.MMAP_LOCK,
                        WaitDetail.INODE_LOCK, Template.INODE_LOCK,
                        WaitDetail.POSITION_LOCK, Template.POSITION_LOCK,
                        WaitDetail.FILE_LOCK, Template.FILE_LOCK)
                .getOrDefault(detail, Template.A_KERNEL_LOCK);
        return Phrases.on(lock.of(), detail == WaitDetail.MMAP_LOCK ? null : wait.subject());
    }

    /** Null for a detail that the rest of the phrase holds. */
    private static @Nullable Template because(WaitDetail detail) {
        return switch (detail) {
            case CONNECT_RETRIED -> Template.WITH_LOST_SYN;
            case NAGLE -> Template.WITH_NAGLE;
            case PEER_NAGLE -> Template.WITH_PEER_NAGLE;
            case FULL_WINDOW -> Template.WITH_FULL_WINDOW;
            case FULL_BUFFER -> Template.WITH_FULL_BUFFER;
            case RETRANSMIT -> Template.WITH_RETRANSMITS;
            case STANDARD_OUTPUT -> Template.AS_STANDARD_OUTPUT;
            case STANDARD_ERROR -> Template.AS_STANDARD_ERROR;
            case DIRTY_PAGES -> Template.WITH_DIRTY_PAGES;
            default -> null;
        };
    }
}
