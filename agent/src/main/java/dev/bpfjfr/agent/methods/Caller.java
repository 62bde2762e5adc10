package dev.bpfjfr.agent.methods;

import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.layout.OsThread;
import dev.bpfjfr.linux.CurrentThread;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One thread's open calls. Frames are kept for reuse, so that a call allocates nothing. */
final class Caller {
    private static final long SEARCH_INTERVAL = TimeUnit.SECONDS.toNanos(1);

    /** The thread's totals at one instant. */
    static final class Frame {
        final Caller caller;
        final @Nullable Frame outer;

        @Nullable
        Frame inner;

        long time;

        /** Tells apart the periods for which totals were kept; 0 if none are. */
        long born;

        long queued;
        long asleep;
        long @Nullable [][] counters;

        Frame(Caller caller, @Nullable Frame outer) {
            this.caller = caller;
            this.outer = outer;
        }
    }

    /** Set while the agent's own code runs, which may well call an instrumented method. */
    boolean busy;

    private final ThreadSlots slots;
    private final Frame end = new Frame(this, null);
    private Frame top = new Frame(this, null);
    private int tid;
    private int slot;
    private long lastSearch;
    private @Nullable String javaName;
    private @Nullable OsThread identity;
    private DirectType<BpfjfrCallEvent>.@Nullable Maker maker;
    private @Nullable DirectType<BpfjfrCallEvent> makerType;

    Caller(ThreadSlots slots) {
        this.slots = slots;
    }

    Frame push() {
        Frame frame = top.inner;
        if (frame == null) {
            frame = new Frame(this, top);
            top.inner = frame;
        }
        top = frame;
        return frame;
    }

    /** Also drops the inner frames of calls whose end a stack overflow kept from being seen. */
    void pop(Frame frame) {
        top = frame.outer == null ? frame : frame.outer;
    }

    boolean hasSlot() {
        return slot != 0 && slots.tid(slot) == tid;
    }

    /** Makes a system call the first time. */
    void findSlot() {
        long now = System.nanoTime();
        if (tid == 0) {
            tid = CurrentThread.id();
        } else if (slots.last() == 0 || now - lastSearch < SEARCH_INTERVAL) {
            return;
        }
        lastSearch = now;
        slot = slots.find(tid);
    }

    /** The kernel changes the slot only while this thread is off the CPU, and the version tells if it was. */
    Frame read(Frame frame) {
        int version;
        do {
            version = slots.version(slot);
            frame.time = System.nanoTime();
            frame.born = hasSlot() && slots.phase(slot) == ThreadSlots.RUNNING ? slots.born(slot) : 0;
            frame.queued = slots.queued(slot);
            frame.asleep = slots.asleep(slot);
        } while (version != slots.version(slot));
        return frame;
    }

    /** The totals now, valid until the next call. */
    Frame readEnd() {
        return read(end);
    }

    OsThread identity() {
        String name = Thread.currentThread().getName();
        if (identity == null || !name.equals(javaName)) {
            javaName = name;
            identity = new OsThread(tid, (int) ProcessHandle.current().pid(), CurrentThread.name());
        }
        return identity;
    }

    DirectType<BpfjfrCallEvent>.Maker maker(DirectType<BpfjfrCallEvent> type) {
        if (maker == null || !type.equals(makerType)) {
            makerType = type;
            maker = type.new Maker();
        }
        return maker;
    }
}
