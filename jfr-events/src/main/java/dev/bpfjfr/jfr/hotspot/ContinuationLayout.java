package dev.bpfjfr.jfr.hotspot;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import dev.bpfjfr.jfr.hotspot.unwind.VmTypes;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.stacks.StackLayout.Member;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.LongStream;

/**
 * Finds what a copy of a virtual thread's stack needs. A few offsets are not exported, so they are searched for on a trial
 * thread. That runs a bare continuation, since a virtual thread would start the application's scheduler.
 */
final class ContinuationLayout {
    private static final int ENTRY_BYTES = 64;
    private static final int SMALLEST_CHUNK_HEADER = 24;
    private static final int LARGEST_CHUNK_HEADER = 96;

    private final VmTypes vm;
    private final Memory memory;
    private final Unwinder unwinder;
    private final Object unsafe;
    private final Class<?> continuation;
    private final Map<Member, Long> values = new EnumMap<>(Member.class);

    /** @param platform what a platform thread's stack needs */
    ContinuationLayout(JdkAccess jdk, VmTypes vm, Memory memory, Unwinder unwinder, Map<Member, Long> platform)
            throws ReflectiveOperationException, Refusal {
        this.vm = vm;
        this.memory = memory;
        this.unwinder = unwinder;
        Module base = Object.class.getModule();
        unsafe = jdk.unsafe();
        continuation = jdk.open(base, "jdk.internal.vm.Continuation");
        Class<?> chunk = jdk.open(base, "jdk.internal.vm.StackChunk");
        values.putAll(platform);
        values.put(
                Member.GC_ACTIVE,
                vm.member("Universe._collectedHeap").of(memory, 0)
                        + vm.place("CollectedHeap._is_stw_gc_active", "CollectedHeap._is_gc_active"));
        values.put(Member.OOP_BYTES, ofArray("arrayIndexScale", Object[].class));
        values.put(
                Member.OOP_BASE,
                vm.member("CompressedOops._base", "CompressedOops._narrow_oop._base")
                        .of(memory, 0));
        values.put(
                Member.OOP_SHIFT,
                vm.member("CompressedOops._shift", "CompressedOops._narrow_oop._shift")
                        .of(memory, 0));
        values.put(Member.TAIL, offset(continuation, "tail"));
        values.put(Member.CHUNK_PARENT, offset(chunk, "parent"));
        values.put(Member.CHUNK_SIZE, offset(chunk, "size"));
        values.put(Member.CHUNK_SP, offset(chunk, "sp"));
        values.put(Member.CHUNK_BOTTOM, offset(chunk, "bottom"));
        values.put(Member.VIRTUAL_THREAD, vm.place("JavaThread._vthread"));
        values.put(Member.PLATFORM_THREAD, vm.place("JavaThread._threadObj"));
        values.put(Member.THREAD_ID, offset(Thread.class, "tid"));
        values.put(Member.THREAD_NAME, offset(Thread.class, "name"));
        values.put(Member.STRING_BYTES, offset(String.class, "value"));
        values.put(Member.STRING_CODER, offset(String.class, "coder"));
        values.put(Member.ARRAY_ELEMENTS, ofArray("arrayBaseOffset", byte[].class));
    }

    private long offset(Class<?> type, String field) throws ReflectiveOperationException {
        return (Long) unsafe.getClass()
                .getMethod("objectFieldOffset", Class.class, String.class)
                .invoke(unsafe, type, field);
    }

    private long ofArray(String method, Class<?> type) throws ReflectiveOperationException {
        return ((Number) unsafe.getClass().getMethod(method, Class.class).invoke(unsafe, type)).longValue();
    }

    /** All of a {@link StackLayout}. */
    Map<Member, Long> search(JavaThreads threads, long now) throws Refusal {
        try (TrialThread trial = new TrialThread(this::restAfterYield)) {
            long thread = threads.address(trial.thread);
            findArrayLength(trial.thread, thread);
            for (long entry : entryOffsets(thread)) {
                for (long inEntry = 0; inEntry < ENTRY_BYTES; inEntry += Long.BYTES) {
                    values.put(Member.CONTINUATION_ENTRY, entry);
                    values.put(Member.CONTINUATION, inEntry);
                    if (findChunkHeader(thread, now)) {
                        return values;
                    }
                }
            }
        }
        throw new Refusal("a trial continuation's stack came out wrong");
    }

    private void restAfterYield(TrialThread trial) throws ReflectiveOperationException {
        Class<?> scopeType = Class.forName("jdk.internal.vm.ContinuationScope");
        Object scope = scopeType.getConstructor(String.class).newInstance("bpfjfr");
        java.lang.reflect.Method yield = continuation.getMethod("yield", scopeType);
        Runnable task = () -> TrialThread.descend(TrialThread.DEPTH, () -> {
            try {
                yield.invoke(null, scope);
                trial.rest();
            } catch (ReflectiveOperationException e) {
                throw new LinkageError("cannot yield", e);
            }
        });
        Object running = continuation.getConstructor(scopeType, Runnable.class).newInstance(scope, task);
        continuation.getMethod("run").invoke(running);
        continuation.getMethod("run").invoke(running);
    }

    /** The elements follow it, after padding on some JVMs. */
    private void findArrayLength(Thread trial, long thread) throws Refusal {
        long object = memory.readWord(memory.readWord(thread + requireNonNull(values.get(Member.PLATFORM_THREAD))));
        for (int back = Integer.BYTES; back <= Long.BYTES; back += Integer.BYTES) {
            values.put(Member.ARRAY_LENGTH, requireNonNull(values.get(Member.ARRAY_ELEMENTS)) - back);
            if (CopiedStacks.nameOf(copier().describe(object)).equals(trial.getName() + " #" + trial.getId())) {
                return;
            }
        }
        throw new Refusal("a trial thread's name came out wrong");
    }

    /** JDK 21 does not export it. It is one of the thread's pointers into its own Java frames. */
    private List<Long> entryOffsets(long thread) throws Refusal {
        if (vm.has("JavaThread._cont_entry")) {
            return List.of(vm.place("JavaThread._cont_entry"));
        }
        ByteBuffer words = memory.read(thread, vm.size("JavaThread"));
        long top = words.getLong(requireNonNull(values.get(Member.ANCHOR_SP)).intValue());
        long base = words.getLong(requireNonNull(values.get(Member.STACK_BASE)).intValue());
        return LongStream.iterate(0, at -> at + Long.BYTES <= words.limit(), at -> at + Long.BYTES)
                .filter(at -> words.getLong((int) at) > top && words.getLong((int) at) < base)
                .boxed()
                .toList();
    }

    private boolean findChunkHeader(long thread, long now) {
        for (long header = SMALLEST_CHUNK_HEADER; header <= LARGEST_CHUNK_HEADER; header += Long.BYTES) {
            values.put(Member.CHUNK_STACK, header);
            try {
                StackCopy copy = copier().copy(thread, now);
                if (copy.chunks().isEmpty()) {
                    return false;
                } else if (unwinder.unwind(copy).frames().stream()
                                .filter(frame -> frame.startsWith(TrialThread.FRAME))
                                .count()
                        == TrialThread.DEPTH) {
                    return true;
                }
            } catch (Refusal e) {
                // These are not the offsets.
            }
        }
        return false;
    }

    private RestingStacks copier() {
        return new RestingStacks(memory, new StackLayout(values, true));
    }
}
