package dev.bpfjfr.protocol.stacks;

import java.util.Map;

/**
 * Where this JVM keeps what a copy of a stack needs. The collector only passes these numbers on to the programs, which use
 * them to read the JVM's own memory. A member that is missing is 0.
 *
 * @param coversAllThreads false if the JVM has virtual threads whose frames on the heap cannot be copied
 */
public record StackLayout(Map<Member, Long> values, boolean coversAllThreads) {
    /** The members of {@code jvm} in {@code struct bpfjfr_stack_settings}. Each is an offset, unless it says otherwise. */
    public enum Member {
        /** Of HotSpot's {@code Thread*}, from the head of the thread's robust futex list. */
        JAVA_THREAD,
        STACK_BASE,
        /** How many bytes at a stack's base hold no Java frame. */
        UNUSED_BYTES,
        THREAD_STATE,
        /** The state of a thread that runs Java code. */
        IN_JAVA,
        ANCHOR_SP,
        ANCHOR_PC,
        ANCHOR_FP,
        /** The address of the count of unloaded classes. */
        UNLOADED_CLASSES,
        /** The address of a byte that is set during a pause of the garbage collector. */
        GC_ACTIVE,
        /** The size of a reference on the heap. It and the next two say how to decode one. */
        OOP_BYTES,
        OOP_BASE,
        OOP_SHIFT,
        /** In a {@code JavaThread}. It and all that follow are missing if virtual threads' chunks cannot be read. */
        CONTINUATION_ENTRY,
        /** In a {@code ContinuationEntry}. */
        CONTINUATION,
        TAIL,
        CHUNK_PARENT,
        CHUNK_SIZE,
        CHUNK_SP,
        CHUNK_BOTTOM,
        CHUNK_STACK,
        /** Of the handles in a {@code JavaThread}. */
        VIRTUAL_THREAD,
        PLATFORM_THREAD,
        THREAD_ID,
        THREAD_NAME,
        STRING_BYTES,
        STRING_CODER,
        ARRAY_LENGTH,
        ARRAY_ELEMENTS
    }

    public long get(Member member) {
        return values.getOrDefault(member, 0L);
    }
}
