package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's mapping of the collector's slots. The application's threads read it without a lock, so its addresses are
 * never given back: once the slots are withdrawn, they read as zeros, which mean no threads.
 */
public final class SlotMapping {
    private @Nullable NativeMemory memory;

    /** Null if mmap(2) fails. */
    public @Nullable ThreadSlots map(int fd, SlotLayout layout) {
        if (memory == null || memory.bytes().capacity() != layout.bytes()) {
            unmap();
            memory = NativeMemory.reserve(layout.bytes());
        }
        if (!memory.remap(fd)) {
            return null;
        }
        ThreadSlots slots = new ThreadSlots(memory.bytes(), layout, KernelClock::now);
        // Loads the readers' classes now, so that no timed method call has to.
        ThreadTotals unused = new ThreadTotals();
        slots.forEach(thread -> thread.read(unused));
        return slots;
    }

    public void unmap() {
        if (memory != null) {
            memory.remap(-1);
        }
    }
}
