package dev.bpfjfr.analysis.rules;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.OmittedStalls;
import dev.bpfjfr.analysis.model.Stall;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.rules.StallRule.Blame;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Phrases;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitKind;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Finds who had the CPUs while threads waited for them. The JVM's threads are one candidate, and so are the processes of
 * one name in one cgroup. Each is charged with its own turns, not with the waits in which it is named.
 */
final class CpuCulprits {
    /** Moving a culprit with a smaller share would not end the waiting. */
    private static final double LARGE_SHARE = 0.2;

    private static final Object OWN_THREADS = new Object();

    private record Processes(
            @Nullable String name, @Nullable String cgroup) {}

    private CpuCulprits() {}

    static Blame blame(StallTotal<StallTime> all, CpuDemand demand) {
        Optional<StallTotal<StallTime>> found = main(all);
        if (found.isEmpty()) {
            double idle = StallRule.share(
                    all.stalls().stream()
                            .mapToLong(stall -> stall.details().cpuIdleNanos())
                            .sum(),
                    all);
            return idle >= LARGE_SHARE
                    ? new Blame(List.of(Template.CPU_WAS_IDLE.of(Math.min(1, idle))), Template.FIX_IDLE_CPU.of())
                    : new Blame(List.of(Template.NO_MAIN_CULPRIT.of()), Template.FIX_CROWDED_CPUS.of());
        }
        StallTotal<StallTime> culprit = found.get();
        double share = Math.min(1, StallRule.share(held(culprit), all));
        return culprit.longest().activity().isBehindOwnThread()
                ? ownThreads(culprit, share, demand)
                : process(culprit, share);
    }

    /** Of the totals of waits, those behind the processes of one name, if they are a large part. */
    static @Nullable StallTotal<StallTime> mainProcess(List<StallTime> totals) {
        long behindOwn = StallRule.nanos(totals.stream()
                .filter(total -> total.activity().detail() == WaitDetail.OWN_THREADS)
                .toList());
        return StallTotal.by(totals, StallTime::subject).stream()
                .filter(total -> total.longest().subject() != null
                        && !WaitKind.OTHER.equals(total.longest().subject()))
                .findFirst()
                .filter(total -> total.nanos() >= Math.max((double) behindOwn, LARGE_SHARE * StallRule.nanos(totals)))
                .orElse(null);
    }

    /** Whether another process accounts for a large part of these waits. */
    static boolean blamesProcess(List<StallTime> stalls) {
        return !stalls.isEmpty()
                && main(StallTotal.of(stalls))
                        .filter(culprit -> !culprit.longest().activity().isBehindOwnThread())
                        .isPresent();
    }

    private static Optional<StallTotal<StallTime>> main(StallTotal<StallTime> all) {
        List<StallTime> named = all.stalls().stream()
                .filter(stall -> stall.activity().culprit() != null)
                .toList();
        return heldLongest(
                        named,
                        stall -> stall.activity().isBehindOwnThread()
                                ? OWN_THREADS
                                : new Processes(stall.subject(), culprit(stall).cgroup()))
                .filter(culprit -> StallRule.share(held(culprit), all) >= LARGE_SHARE);
    }

    private static Optional<StallTotal<StallTime>> heldLongest(
            List<StallTime> stalls, Function<StallTime, @Nullable Object> key) {
        return StallTotal.by(stalls, key).stream().max(Comparator.comparingLong(CpuCulprits::held));
    }

    private static Blame ownThreads(StallTotal<StallTime> pool, double share, CpuDemand demand) {
        // A total of waits behind several threads has the name of the first, which says little.
        List<StallTime> telling = pool.stalls().stream()
                .filter(time ->
                        !(time instanceof OmittedStalls) || !culprit(time).several())
                .toList();
        StallTotal<StallTime> named = telling.isEmpty() ? pool : StallTotal.of(telling);
        String busiest = heldLongest(named.stalls(), StallTime::subject)
                .orElseThrow()
                .longest()
                .subject();
        if (pool.longest() instanceof Stall longest && culprit(longest).several()) {
            // The kernel names the thread with the longest turn, which among thousands is a matter of luck.
            busiest = demand.busiestInLongestWait().map(RecordedThread::name).orElse(busiest);
        }
        long heldByAgent = named.stalls().stream()
                .filter(stall -> RecordedThread.isAgentThread(stall.subject())
                        && !culprit(stall).several())
                .mapToLong(stall -> stall.details().culpritNanos())
                .sum();
        boolean isAgent = RecordedThread.isAgentThread(busiest) && 2 * heldByAgent > held(pool);
        return new Blame(
                List.of(Template.CPU_HELD_BY_OWN.of(busiest, share)),
                (isAgent ? Template.FIX_AGENT_THREAD : Template.FIX_OWN_THREADS).of());
    }

    private static Blame process(StallTotal<StallTime> pool, double share) {
        StallTime worst = pool.longest();
        Activity.Culprit named = culprit(worst);
        boolean several = pool.stalls().stream()
                .map(CpuCulprits::culprit)
                .anyMatch(each -> each.several() || !Objects.equals(each.hostPid(), named.hostPid()));
        List<Phrase> sentences = new ArrayList<>();
        sentences.add((several ? Template.CPU_HELD_BY_SEVERAL : Template.CPU_HELD_BY)
                .of(Phrases.culprit(worst.subject(), named), share));
        if (named.cgroup() != null && !named.cgroup().equals("/")) {
            sentences.add(Template.CULPRIT_CGROUP.of(named.cgroup()));
        }
        return new Blame(sentences, move(worst.subject()));
    }

    /** "Move java" would read as if it meant this JVM. */
    static Phrase move(@Nullable String process) {
        return Template.FIX_OTHER_PROCESS.of("java".equals(process) ? Template.OTHER_JVM.of() : process);
    }

    private static Activity.Culprit culprit(StallTime stall) {
        return requireNonNull(stall.activity().culprit());
    }

    private static long held(StallTotal<StallTime> total) {
        return total.stalls().stream()
                .mapToLong(stall -> stall.details().culpritNanos())
                .sum();
    }
}
