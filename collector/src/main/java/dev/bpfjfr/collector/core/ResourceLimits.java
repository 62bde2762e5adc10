package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Syscall;
import java.nio.file.Files;
import java.nio.file.Path;

/** Limits on the probes and descriptors of all features together. */
final class ResourceLimits {
    /** Each probe has its own programs, and detaching it delays the exit by an RCU grace period. */
    private static final int MAX_PROBES = 500;

    /** With a higher limit there is plenty, and counting a busy server's descriptors takes a while. */
    private static final long PLENTY_OF_DESCRIPTORS = 1 << 16;

    private int probes;

    /** Closing the result releases the claim. */
    Resource claimProbes(String feature, int count) throws BpfException {
        if (probes + count > MAX_PROBES) {
            throw new BpfException(
                    "start " + feature,
                    "that would make " + (probes + count) + " probes, and the limit is " + MAX_PROBES,
                    "Name fewer, or narrow the patterns.");
        }
        probes += count;
        return () -> probes -= count;
    }

    /** The agent shares its descriptors with the application, which must not be the one to run out. */
    static void requireSpareDescriptors(String feature) throws BpfException {
        long limit = Syscall.descriptorLimit();
        if (limit >= PLENTY_OF_DESCRIPTORS) {
            return;
        }
        // The list is empty if there was no descriptor left to read it with.
        int open = KernelFiles.names("/proc/self/fd").size();
        if ((open == 0 && Files.isDirectory(Path.of("/proc/self/fd"))) || open > limit / 2) {
            throw new BpfException(
                    "start " + feature,
                    "less than half of the process's " + limit + " descriptors would be left",
                    "Raise 'ulimit -n', or record less.");
        }
    }
}
