package dev.bpfjfr.jfr.hotspot;

import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.stacks.StackLayout.Member;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Copies the stack of a thread that has an anchor and does not run, as {@code bpfjfr.h} copies the current thread's. */
final class RestingStacks {
    private static final int MAX_BYTES = 64 << 10;
    private static final int MAX_CHUNKS = 4;
    private static final int MAX_NAME_BYTES = 128;
    private static final int LINK_WORDS = 2;

    private final Memory memory;
    private final StackLayout layout;

    RestingStacks(Memory memory, StackLayout layout) {
        this.memory = memory;
        this.layout = layout;
    }

    /** @param thread a {@code JavaThread} */
    StackCopy copy(long thread, long now) throws Refusal {
        long unloaded = word(0, Member.UNLOADED_CLASSES);
        StackCopy.Anchor anchor = new StackCopy.Anchor(
                word(thread, Member.ANCHOR_SP), word(thread, Member.ANCHOR_PC), word(thread, Member.ANCHOR_FP));
        long entry = layout.get(Member.CONTINUATION_ENTRY) == 0 ? 0 : word(thread, Member.CONTINUATION_ENTRY);
        long start = anchor.sp() - LINK_WORDS * Long.BYTES;
        long length = (entry != 0 ? entry : word(thread, Member.STACK_BASE)) - start;
        boolean hasChunks = entry != 0 && heapIsStill();
        List<StackCopy.Chunk> chunks = hasChunks ? chunks(entry) : List.of();
        StackCopy.VirtualThread mounted = hasChunks ? virtualThread(thread) : null;
        hasChunks = hasChunks && heapIsStill();
        return new StackCopy(
                0,
                now,
                unloaded,
                new StackCopy.Registers(0, start, 0, 0, 0),
                anchor,
                start,
                memory.read(start, Math.min(MAX_BYTES, length)),
                length > MAX_BYTES,
                hasChunks ? chunks : List.of(),
                hasChunks ? mounted : null);
    }

    private boolean heapIsStill() throws Refusal {
        return (byte) word(0, Member.GC_ACTIVE) == 0;
    }

    private List<StackCopy.Chunk> chunks(long entry) throws Refusal {
        List<StackCopy.Chunk> chunks = new ArrayList<>();
        long chunk = object(word(entry, Member.CONTINUATION), Member.TAIL);
        for (int i = 0; i < MAX_CHUNKS && chunk != 0; i++) {
            long first = (long) (int) word(chunk, Member.CHUNK_SP) - LINK_WORDS;
            long end = Long.BYTES * ((int) word(chunk, Member.CHUNK_BOTTOM) - first);
            long length = Long.BYTES * ((int) word(chunk, Member.CHUNK_SIZE) - first);
            if (end > LINK_WORDS * Long.BYTES) {
                long start = chunk + layout.get(Member.CHUNK_STACK) + Long.BYTES * first;
                chunks.add(new StackCopy.Chunk(memory.read(start, Math.min(MAX_BYTES, length)), (int) end));
            }
            chunk = object(chunk, Member.CHUNK_PARENT);
        }
        return chunks;
    }

    private StackCopy.@Nullable VirtualThread virtualThread(long thread) throws Refusal {
        long mounted = memory.readWord(word(thread, Member.VIRTUAL_THREAD));
        return mounted == memory.readWord(word(thread, Member.PLATFORM_THREAD)) ? null : describe(mounted);
    }

    /** @param object any {@code java.lang.Thread} */
    StackCopy.VirtualThread describe(long object) throws Refusal {
        long name = object(object, Member.THREAD_NAME);
        long bytes = object(name, Member.STRING_BYTES);
        int length = Math.min(MAX_NAME_BYTES, (int) word(bytes, Member.ARRAY_LENGTH));
        return new StackCopy.VirtualThread(
                word(object, Member.THREAD_ID),
                memory.read(bytes + layout.get(Member.ARRAY_ELEMENTS), length),
                (byte) word(name, Member.STRING_CODER) != 0);
    }

    private long word(long struct, Member member) throws Refusal {
        return memory.readWord(struct + layout.get(member));
    }

    private long object(long holder, Member field) throws Refusal {
        long word = word(holder, field);
        if (layout.get(Member.OOP_BYTES) == Long.BYTES) {
            return word;
        }
        return (int) word == 0
                ? 0
                : layout.get(Member.OOP_BASE) + (Integer.toUnsignedLong((int) word) << layout.get(Member.OOP_SHIFT));
    }
}
