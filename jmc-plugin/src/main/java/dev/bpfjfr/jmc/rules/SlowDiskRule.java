package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.stalls.Cause;
import dev.bpfjfr.jmc.stalls.Stall;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Pattern;

/** Threads waited in system calls for storage. Waits for sockets, pipes and terminals are not the disk's fault. */
public final class SlowDiskRule extends StallRule {
    private static final Set<String> SYNCS = Set.of("fsync", "fdatasync", "msync", "sync", "syncfs", "sync_file_range");

    /** A path alone proves nothing: pipes and terminals have them too. */
    private static final Pattern STORAGE_FRAME = Pattern.compile("(?m)^_*(io_schedule|balance_dirty_pages|folio_wait"
            + "|wait_on_page|wait_on_buffer|filemap_|generic_file_|generic_perform_write|iomap_|blk|jbd2_|ext4_|xfs_"
            + "|xlog_|btrfs_|f2fs_|zfs_|zpl_|nfs_|nfs4_|cifs_|ceph_|fuse_(?!dev)|v9fs_)");

    public SlowDiskRule() {
        super("SlowDisk", "Slow Disk or Sync", Cause.BLOCKED, "waiting for storage");
    }

    @Override
    List<Stall> select(List<Stall> stalls) {
        Map<String, Boolean> inStorage = new HashMap<>();
        return stalls.stream()
                .filter(stall -> isSync(stall)
                        || inStorage.computeIfAbsent(
                                String.valueOf(stall.kernelStack()),
                                stack -> STORAGE_FRAME.matcher(stack).find()))
                .toList();
    }

    private static boolean isSync(Stall stall) {
        return SYNCS.contains(String.valueOf(stall.event().text("syscall")));
    }

    @Override
    String solution(Stall worst) {
        if (isSync(worst)) {
            return "Sync less data at a time, sync many writes at once on a thread that nobody waits for, or move the"
                    + " file to faster storage.";
        }
        return String.valueOf(worst.kernelStack()).contains("balance_dirty_pages")
                ? "The kernel held writers back until the disk caught up. Write less, or use faster storage."
                : "Take this I/O off threads that are waited for, or move the file to faster or less busy storage.";
    }
}
