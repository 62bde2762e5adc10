package dev.bpfjfr.agent.stacks;

import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.linux.sys.NativeMemory;

/**
 * The JVM's view of the threads' slots. The application's threads read it without a lock, so it is never unmapped: while
 * no collector offers slots, it shows zeros, which mean no threads.
 */
public final class SlotMapping {
    private final NativeMemory memory = NativeMemory.reserve(ThreadSlots.BYTES);
    private final ThreadSlots slots = new ThreadSlots(memory.bytes());

    public ThreadSlots slots() {
        return slots;
    }

    /** Maps a descriptor, or with -1 drops it. Tells whether that worked. */
    public boolean show(int fd) {
        return memory.show(fd);
    }
}
