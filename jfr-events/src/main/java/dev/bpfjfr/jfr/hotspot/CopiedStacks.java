package dev.bpfjfr.jfr.hotspot;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_16LE;

import com.sun.jna.Platform;
import dev.bpfjfr.jfr.hotspot.unwind.Machine;
import dev.bpfjfr.jfr.hotspot.unwind.Memory;
import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import dev.bpfjfr.jfr.hotspot.unwind.VmTypes;
import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.stacks.StackLayout.Member;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** Turns the kernel's copies of stacks into frames, once a trial has shown that this works here. One thread at a time may use it. */
public final class CopiedStacks implements AutoCloseable {
    private static final int FIRST_JDK_WITH_VIRTUAL_THREADS = 19;

    /** A garbage collection can spoil a trial. */
    private static final int TRIALS = 3;

    /** Other threads than the trial's may have fewer C frames below their first Java frame. */
    private static final int UNUSED_BYTES_MARGIN = 1536;

    /**
     * @param frames lines of {@code javaStack}, innermost first
     * @param lacksChunks whether they are only those frames of a virtual thread that were on its carrier's stack
     */
    public record Stack(List<String> frames, @Nullable String virtualThread, boolean lacksChunks) {}

    private final Memory memory = new OwnMemory();
    private final LiveThreads live;
    private final LongSupplier clock;
    private final Unwinder unwinder;
    private final ClassChanges changes;
    private final StackLayout layout;
    private long unloaded;
    private long redefinitions;

    /** No class has been unloaded since then. */
    private long quietSince;

    /** @param clock that of the copies */
    CopiedStacks(JdkAccess jdk, JavaThreads threads, LiveThreads live, ThreadStacks reference, LongSupplier clock)
            throws Refusal {
        this.live = live;
        this.clock = clock;
        if (jdk.isWritingAotCache()) {
            throw new Refusal("the JVM is writing an AOT cache");
        }
        VmTypes vm = VmStructs.types();
        unwinder = new Unwinder(vm, memory, Machine.of(Platform.isARM()), clock);
        unwinder.checkCompiledCode();
        changes = new ClassChanges(jdk.instrumentation(), vm, memory, clock);
        StackLayout found = null;
        try {
            Map<Member, Long> platform = repeat(() -> checkedOnTrial(layoutOf(vm), threads, reference));
            found = withContinuations(platform, jdk, vm, threads);
        } finally {
            if (found == null) {
                changes.close();
            }
        }
        layout = found;
        unloaded = changes.unloaded();
        quietSince = clock.getAsLong();
        unwinder.forget();
    }

    private interface Trial {
        Map<Member, Long> run() throws Refusal;
    }

    private static Map<Member, Long> repeat(Trial trial) throws Refusal {
        for (int left = TRIALS - 1; left > 0; left--) {
            try {
                return trial.run();
            } catch (Refusal e) {
                // The last one's reason is given.
            }
        }
        return trial.run();
    }

    private Map<Member, Long> layoutOf(VmTypes vm) {
        Map<Member, Long> values = new EnumMap<>(Member.class);
        long anchor = vm.place("JavaThread._anchor");
        values.put(Member.JAVA_THREAD, (long) live.pointerOffset());
        values.put(Member.STACK_BASE, vm.place("JavaThread._stack_base", "Thread._stack_base"));
        values.put(Member.THREAD_STATE, vm.place("JavaThread._thread_state"));
        values.put(Member.IN_JAVA, (long) vm.constant("_thread_in_Java"));
        values.put(Member.ANCHOR_SP, anchor + vm.place("JavaFrameAnchor._last_Java_sp"));
        values.put(Member.ANCHOR_PC, anchor + vm.place("JavaFrameAnchor._last_Java_pc"));
        values.put(Member.ANCHOR_FP, anchor + vm.place("JavaFrameAnchor._last_Java_fp"));
        values.put(Member.UNLOADED_CLASSES, changes.counterAddress());
        return values;
    }

    private Map<Member, Long> checkedOnTrial(Map<Member, Long> values, JavaThreads threads, ThreadStacks reference)
            throws Refusal {
        try (TrialThread trial = new TrialThread(self -> TrialThread.descend(TrialThread.DEPTH, self::rest))) {
            // The handshake also has the thread finish going to sleep.
            List<String> expected = reference.take(trial.thread).frames().get();
            StackCopy copy = new RestingStacks(memory, new StackLayout(values, true))
                    .copy(threads.address(trial.thread), clock.getAsLong());
            Unwinder.Stack stack = unwinder.unwind(copy);
            if (!stack.isWhole() || !stack.frames().equals(expected)) {
                throw new Refusal("a trial stack came out wrong");
            }
            values.put(
                    Member.UNUSED_BYTES,
                    Math.max(0, copy.address() + copy.bytes().limit() - stack.unusedFrom() - UNUSED_BYTES_MARGIN));
            return values;
        }
    }

    private StackLayout withContinuations(Map<Member, Long> platform, JdkAccess jdk, VmTypes vm, JavaThreads threads) {
        if (Runtime.version().feature() < FIRST_JDK_WITH_VIRTUAL_THREADS) {
            return new StackLayout(platform, true);
        }
        // These collectors move a chunk while its thread runs, and no trial would show that.
        if (jdk.jvmArguments().stream()
                .anyMatch(option -> option.endsWith("+UseZGC") || option.endsWith("+UseShenandoahGC"))) {
            return new StackLayout(platform, false);
        }
        try {
            ContinuationLayout continuations = new ContinuationLayout(jdk, vm, memory, unwinder, platform);
            return new StackLayout(repeat(() -> continuations.search(threads, clock.getAsLong())), true);
        } catch (ReflectiveOperationException | Refusal | UnsupportedOperationException | InternalError e) {
            // Unsafe reports a missing field as an InternalError.
            return new StackLayout(platform, false);
        }
    }

    public StackLayout layout() {
        return layout;
    }

    /** Null unless it is certain. */
    public @Nullable Stack unwind(StackCopy copy) {
        try {
            noteChanges();
            if (!isAfterUnloading(copy)) {
                return null;
            }
            Unwinder.Stack stack = unwinder.unwind(copy);
            noteChanges();
            if (!isAfterUnloading(copy) || changes.redefinesAny(stack.frames(), copy.time())) {
                return null;
            }
            StackCopy.VirtualThread mounted =
                    stack.isInContinuation() || copy.isTruncated() ? copy.virtualThread() : null;
            return new Stack(
                    stack.frames(),
                    mounted == null ? null : nameOf(mounted),
                    stack.isInContinuation() && mounted == null);
        } catch (Refusal e) {
            return null;
        }
    }

    /** The stack of a thread that is not running Java code. The caller must make sure that it did not run meanwhile. */
    public @Nullable Stack unwindResting(int tid) {
        try {
            return unwind(new RestingStacks(memory, layout).copy(live.address(tid), clock.getAsLong()));
        } catch (Refusal e) {
            return null;
        }
    }

    private void noteChanges() throws Refusal {
        long unloadedNow = changes.unloaded();
        long redefinitionsNow = changes.redefinitions();
        if (unloadedNow != unloaded || redefinitionsNow != redefinitions) {
            unwinder.forget();
            quietSince = unloadedNow != unloaded ? clock.getAsLong() : quietSince;
            unloaded = unloadedNow;
            redefinitions = redefinitionsNow;
        }
    }

    private boolean isAfterUnloading(StackCopy copy) {
        return copy.unloadedClasses() == StackCopy.UNKNOWN
                ? copy.time() > quietSince
                : copy.unloadedClasses() == unloaded;
    }

    /** As the field {@code virtualThread} has it. */
    static String nameOf(StackCopy.VirtualThread thread) {
        return ((thread.isUtf16() ? UTF_16LE : ISO_8859_1).decode(thread.name().duplicate()) + " #" + thread.id())
                .strip();
    }

    @Override
    public void close() {
        changes.close();
    }
}
