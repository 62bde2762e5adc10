package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.Activity;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.model.StallTotal;
import dev.bpfjfr.analysis.text.KernelPhrases;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Objects;

/** Threads slept on a lock inside the kernel, or on a file lock. */
public final class KernelLockRule extends StallRule {
    public KernelLockRule() {
        super("KernelLock", "Kernel Locks", WaitEvents.SUMMARY.name(), Template.WAITING_FOR_KERNEL_LOCKS, 500);
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        return all.stream()
                .filter(time -> time.activity().cause().equals(CauseId.KERNEL_LOCK))
                .toList();
    }

    @Override
    Blame blame(StallTotal<StallTime> all, List<StallTime> stalls, Analysis analysis) {
        StallTotal<StallTime> lock =
                StallTotal.by(all.stalls(), KernelLockRule::lockOf).get(0);
        Activity.Stalled worst = lock.longest().activity();
        List<Phrase> sentences = new ArrayList<>();
        sentences.add(Template.SHARE_FOR.of(share(lock.nanos(), all), KernelPhrases.lock(worst)));
        List<StallTime> held = stalls.stream()
                .filter(stall ->
                        stall.activity().holder() != null && lockOf(stall).equals(lockOf(lock.longest())))
                .toList();
        if (!held.isEmpty()) {
            StallTotal<StallTime> holder =
                    StallTotal.by(held, stall -> stall.activity().holder()).get(0);
            sentences.add(Template.LOCK_HOLDER.of(holder.longest().activity().holder(), holder.count()));
        }
        Template solution = Map.of(
                        WaitDetail.MMAP_LOCK, Template.FIX_MMAP_LOCK,
                        WaitDetail.INODE_LOCK, Template.FIX_INODE_LOCK,
                        WaitDetail.POSITION_LOCK, Template.FIX_POSITION_LOCK,
                        WaitDetail.FILE_LOCK, Template.FIX_FILE_LOCK)
                .getOrDefault(Objects.requireNonNullElse(worst.detail(), WaitDetail.MUTEX), Template.FIX_KERNEL_LOCK);
        return new Blame(sentences, solution.of());
    }

    private static Phrase lockOf(StallTime time) {
        return KernelPhrases.lock(time.activity());
    }
}
