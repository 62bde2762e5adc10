package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Unwinds copies of stacks. It notices code that has been freed, but not methods that have: the caller must {@link
 * #forget} after any class is unloaded or redefined, and must not trust a copy from before. One thread at a time may use it.
 */
public final class Unwinder {
    /**
     * @param frames lines of {@code javaStack}, innermost first
     * @param isWhole whether they reach the root of the thread, or of the virtual thread that is mounted on it
     * @param unusedFrom for a whole stack of a platform thread, the address from which on no frame lies
     */
    public record Stack(List<String> frames, boolean isWhole, boolean isInContinuation, long unusedFrom) {}

    private final Methods methods;
    private final Jvm jvm;

    /** @param clock that of the copies */
    public Unwinder(VmTypes vm, Memory memory, Machine machine, LongSupplier clock) throws Refusal {
        methods = new Methods(vm, memory);
        long anchor = vm.place("JavaCallWrapper._anchor");
        jvm = new Jvm(
                memory,
                machine,
                new Interpreter(vm, memory, methods, machine),
                new CodeCache(vm, memory, new Nmethods(vm, memory, methods), clock),
                vm.member("StubRoutines._call_stub_return_address").of(memory, 0),
                new Jvm.AnchorLayout(
                        anchor + vm.place("JavaFrameAnchor._last_Java_sp"),
                        anchor + vm.place("JavaFrameAnchor._last_Java_pc"),
                        anchor + vm.place("JavaFrameAnchor._last_Java_fp")));
    }

    /** A line of {@code javaStack}. */
    public static String frame(String method, int line) {
        return line > 0 ? method + ":" + line : method;
    }

    /** Shows that compiled code is understood, which a trial stack at start-up need not contain. */
    public void checkCompiledCode() throws Refusal {
        jvm.code().check();
    }

    public Stack unwind(StackCopy copy) throws Refusal {
        Stack stack = unwindIfCurrent(copy);
        // Nothing is kept by now, so all that the second walk uses is read anew.
        stack = stack != null ? stack : unwindIfCurrent(copy);
        if (stack == null || stack.frames.isEmpty()) {
            throw new Refusal("no Java frames");
        }
        return stack;
    }

    /** Null if the walk has used code that has been freed, whether it succeeded or not. */
    private @Nullable Stack unwindIfCurrent(StackCopy copy) throws Refusal {
        Set<Blob> unchecked = new HashSet<>();
        Walk walk;
        try {
            walk = walk(copy, () -> new Walk(jvm, copy, unchecked));
        } catch (Refusal e) {
            if (jvm.code().areCurrent(List.copyOf(unchecked))) {
                throw e;
            }
            return null;
        }
        return jvm.code().areCurrent(List.copyOf(unchecked))
                ? new Stack(walk.frames, walk.reachedRoot, walk.isInContinuation, walk.reach())
                : null;
    }

    private Walk walk(StackCopy copy, Supplier<Walk> walks) throws Refusal {
        StackCopy.Anchor anchor = copy.anchor();
        if (anchor == null) {
            return new TopFrame(jvm, copy, walks).walk();
        }
        // Until the call is made, the word below the anchor is the return address of an earlier one.
        Refusal.unless(anchor.pc() != 0 || copy.registers().sp() < anchor.sp(), "a call that is being set up");
        Walk walk = walks.get();
        return walk.from(walk.frameOf(anchor));
    }

    public void forget() {
        methods.forget();
        jvm.code().forget();
    }
}
