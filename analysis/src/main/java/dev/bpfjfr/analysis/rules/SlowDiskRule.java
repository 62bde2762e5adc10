package dev.bpfjfr.analysis.rules;

import dev.bpfjfr.analysis.model.StallTime;
import dev.bpfjfr.analysis.text.Phrase;
import dev.bpfjfr.analysis.text.Template;
import dev.bpfjfr.protocol.catalog.StallCause;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Threads waited in system calls for storage. Waits for sockets, pipes and terminals are not the disk's fault. */
public final class SlowDiskRule extends SubjectRule {
    private static final Set<String> SYNCS = Set.of("fsync", "fdatasync", "msync", "sync", "syncfs", "sync_file_range");

    /** A path alone proves nothing: pipes and terminals have them too. */
    private static final Pattern STORAGE_FRAME = Pattern.compile("(?m)^_*(io_schedule|balance_dirty_pages|folio_wait"
            + "|wait_on_page|wait_on_buffer|filemap_|generic_file_|generic_perform_write|iomap_|blk|jbd2_|ext4_|xfs_"
            + "|xlog_|btrfs_|f2fs_|zfs_|zpl_|nfs_|nfs4_|cifs_|ceph_|fuse_(?!dev)|v9fs_)");

    public SlowDiskRule() {
        super("SlowDisk", "Slow Disk or Sync", StallCause.BLOCKED, Template.WAITING_FOR_STORAGE);
    }

    @Override
    List<StallTime> select(List<StallTime> stalls) {
        Map<String, Boolean> inStorage = new HashMap<>();
        return stalls.stream()
                .filter(stall -> isSync(stall)
                        || inStorage.computeIfAbsent(
                                String.valueOf(stall.kernelStack()),
                                stack -> STORAGE_FRAME.matcher(stack).find()))
                .toList();
    }

    private static boolean isSync(StallTime stall) {
        return SYNCS.contains(String.valueOf(stall.activity().syscall()));
    }

    @Override
    Phrase solution(StallTime worst) {
        if (isSync(worst)) {
            return Template.FIX_SYNC.of();
        }
        return String.valueOf(worst.kernelStack()).contains("balance_dirty_pages")
                ? Template.FIX_DIRTY_PAGES.of()
                : Template.FIX_SLOW_IO.of();
    }
}
