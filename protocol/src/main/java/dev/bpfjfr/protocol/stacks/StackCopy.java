package dev.bpfjfr.protocol.stacks;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * A thread's registers and stack at one instant. The bytes hold the application's data, and must never be recorded.
 *
 * @param id stands for it in a record. See {@link Shape.JavaStack}
 * @param time on the host's CLOCK_MONOTONIC
 * @param unloadedClasses how many classes the JVM had unloaded by then, or {@link #UNKNOWN}
 * @param anchor HotSpot's note of the last Java frame, which a thread has while it runs other code
 * @param bytes from {@code address} on, from index 0 to the limit. They are valid only during the call that is given them
 * @param isTruncated whether the stack had more bytes than a copy can hold
 * @param chunks the frames of a virtual thread that were on the heap, innermost first
 */
public record StackCopy(
        long id,
        long time,
        long unloadedClasses,
        Registers registers,
        @Nullable Anchor anchor,
        long address,
        ByteBuffer bytes,
        boolean isTruncated,
        List<Chunk> chunks,
        @Nullable VirtualThread virtualThread) {
    public static final long UNKNOWN = -1;

    /** @param bcp the register in which the interpreter keeps its bytecode pointer */
    public record Registers(long pc, long sp, long fp, long lr, long bcp) {}

    /** @param pc 0 if it is the word below {@code sp} */
    public record Anchor(long sp, long pc, long fp) {}

    /**
     * @param bytes they begin with the first frame's fp and pc
     * @param end the index at which the frames end
     */
    public record Chunk(ByteBuffer bytes, int end) {}

    /** @param name the first bytes of the string, as the JVM stores it */
    public record VirtualThread(long id, ByteBuffer name, boolean isUtf16) {}
}
