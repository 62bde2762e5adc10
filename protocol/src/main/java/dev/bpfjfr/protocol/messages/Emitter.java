package dev.bpfjfr.protocol.messages;

import dev.bpfjfr.protocol.layout.Layout;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/** What the collector tells the traced JVM. All calls come from one thread. */
public interface Emitter {
    /** As a duration: the record tells no time, and its start is when it was read. */
    long UNTIMED = -1;

    /** Introduces a kind of record. Types are numbered from 0, in order. */
    void declare(int type, Layout layout);

    /**
     * Hands over a record in place; its bytes are valid only during the call.
     *
     * @param start nanoseconds on the host's CLOCK_MONOTONIC, as from {@code bpf_ktime_get_ns}
     */
    void record(
            int type, long start, long duration, @Nullable OsThread thread, ByteBuffer data, int offset, int length);

    /** Like {@link #record}, for a stall. The JVM adds the Java stack, if it has taken one. */
    void stall(int type, StallRecord stall);

    /** Hands over a stack, before any record that has its id. */
    default void stack(StackCopy copy) {}

    /** Offers a descriptor from which to map the threads' slots, read-only. */
    default void threadSlots(int fd, SlotLayout layout) {}

    /** Likewise for the table of waits. It comes before the slots, and is withdrawn with them. */
    default void waitTable(int fd, WaitLayout layout) {}

    /** The slots are no longer kept up to date. */
    default void threadSlotsWithdrawn() {}

    /**
     * A thread may be starting to stall, so the JVM should watch the slots. No alert may follow for that long.
     * There are none while the kernel copies the stacks of all stalls.
     *
     * @param carriersOnly whether it copies all but those of virtual threads
     */
    default void alert(int watchNanos, boolean carriersOnly) {}

    /** A feature has started, failed or changed. */
    void feature(FeatureStatus status);

    /** Every feature has started, or has failed to. */
    void ready();

    /** Everything that happened before the request has been handed over. */
    void flushed(long request);

    /** The collector has finished a pass over its rings, as it does at least once a second. */
    default void idle() {}

    /** The collector has ended. Nothing follows. */
    void stopped();
}
