package dev.bpfjfr.agent.jvm.threads;

import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.time.KernelClock;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.threads.ThreadSlots;
import dev.bpfjfr.protocol.threads.ThreadTotals;
import dev.bpfjfr.protocol.waits.WaitLayout;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The JVM's mappings of the collector's slots and table of waits. The application's threads read them without a lock, so
 * their addresses are never given back: once they are withdrawn, they read as zeros, which mean no threads.
 */
public final class SlotMapping {
    private static final class Region {
        private @Nullable NativeMemory memory;

        /** Null if mmap(2) fails. */
        @Nullable
        ByteBuffer map(int fd, int bytes) {
            if (memory == null || memory.bytes().capacity() != bytes) {
                unmap();
                memory = NativeMemory.reserve(bytes);
            }
            return memory.remap(fd) ? memory.bytes() : null;
        }

        void unmap() {
            if (memory != null) {
                memory.remap(-1);
            }
        }
    }

    private final Region slotRegion = new Region();
    private final Region waitRegion = new Region();
    private @Nullable WaitTable waits;

    /** If that fails, the slots that are mapped next have no waits. */
    public void mapWaits(int fd, WaitLayout layout) {
        ByteBuffer bytes = waitRegion.map(fd, layout.bytes());
        waits = bytes == null ? null : new WaitTable(bytes, layout);
    }

    /** Null if mmap(2) fails. */
    public @Nullable ThreadSlots map(int fd, SlotLayout layout) {
        ByteBuffer bytes = slotRegion.map(fd, layout.bytes());
        if (bytes == null) {
            return null;
        }
        ThreadSlots slots = new ThreadSlots(bytes, layout, KernelClock::now, waits);
        // Loads the readers' classes now, so that no timed method call has to.
        ThreadTotals unused = new ThreadTotals();
        slots.forEach(thread -> thread.read(unused));
        slots.reader(0).readWaits(null);
        return slots;
    }

    public void unmap() {
        slotRegion.unmap();
        waitRegion.unmap();
        waits = null;
    }
}
