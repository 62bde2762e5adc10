package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.ContainerCounters.Pressure;
import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.KernelPhrases;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.StallCause;
import dev.bpfjfr.protocol.catalog.WaitDetail;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** Threads waited in system calls for storage. Waits for sockets, pipes and terminals are not the disk's fault. */
public final class SlowDiskRule extends SubjectRule {
    /** A path alone proves nothing: pipes and terminals have them too. */
    private static final Pattern STORAGE_FRAME = Pattern.compile("(?m)^_*(io_schedule|balance_dirty_pages|folio_wait"
            + "|wait_on_page|wait_on_buffer|filemap_|generic_file_|generic_perform_write|iomap_|blk|jbd2_|ext4_|xfs_"
            + "|xlog_|btrfs_|f2fs_|zfs_|zpl_|nfs_|nfs4_|cifs_|ceph_|fuse_(?!dev)|v9fs_)");

    public SlowDiskRule() {
        super("SlowDisk", "Slow Disk or Sync", StallCause.BLOCKED, Template.WAITING_FOR_STORAGE);
    }

    @Override
    List<StallTime> claimed(List<StallTime> all) {
        Map<String, Boolean> inStorage = new HashMap<>();
        return super.claimed(all).stream()
                .filter(time -> KernelPhrases.isSync(time.activity())
                        || (time.kernelStack() == null
                                ? time.activity().cause().equals(CauseId.FILE)
                                : inStorage.computeIfAbsent(
                                        time.kernelStack(),
                                        stack -> STORAGE_FRAME.matcher(stack).find())))
                .toList();
    }

    @Override
    Phrase solution(StallTime worst) {
        if (KernelPhrases.isSync(worst.activity())) {
            return Template.FIX_SYNC.of();
        }
        return worst.activity().detail() == WaitDetail.DIRTY_PAGES
                ? Template.FIX_DIRTY_PAGES.of()
                : Template.FIX_SLOW_IO.of();
    }

    /** Pressure misses some waits for storage, such as those for a journal or a network file system, so it rules nothing out. */
    @Override
    @Nullable
    Verdict judgeCounters(Analysis analysis, Limit.Values limits) {
        List<Pressure> own = analysis.counters().pressures().stream()
                .filter(each -> !each.hostWide())
                .toList();
        long nanos = own.stream().mapToLong(Pressure::ioNanos).sum();
        double badness = ofLimit(nanos, analysis, limits);
        return badness < Verdict.NOTABLE
                ? null
                : Verdict.of(
                        badness,
                        List.of(Template.IO_PRESSURE.of(own.get(own.size() - 1).cgroup(), rate(nanos, analysis))),
                        List.of(),
                        List.of(Template.FIX_SLOW_IO.of()));
    }
}
