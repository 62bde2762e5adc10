package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy;
import dev.bpfjfr.protocol.stacks.StackCopy.Registers;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Finds the innermost Java frame of a thread that has no anchor. A frame's unused words often hold the return addresses of
 * earlier calls, so a word is tried only if the registers lead to it.
 */
final class TopFrame {
    private static final int MAX_C_FRAMES = 64;
    private static final int SEARCH_BYTES = 2048;

    /** A walk that begins with a guess, and does not come to the root, must at least get this far. */
    private static final int CONVINCING_DEPTH = 3;

    private interface Attempt {
        Walk walk() throws Refusal;
    }

    private final Jvm jvm;
    private final Registers registers;
    private final StackBytes stack;
    private final Supplier<Walk> walks;

    TopFrame(Jvm jvm, StackCopy copy, Supplier<Walk> walks) {
        this.jvm = jvm;
        this.walks = walks;
        registers = copy.registers();
        stack = Walk.bytesOf(copy);
    }

    Walk walk() throws Refusal {
        if (jvm.interpreter().contains(registers.pc())) {
            return convincing(inInterpreter());
        }
        Walk walk = walks.get();
        Site site = jvm.code().contains(registers.pc()) ? walk.siteAt(registers.pc()) : null;
        Nmethod nmethod = site == null ? null : site.blob().nmethod;
        if (site == null || nmethod == null) {
            return inLeaf(site == null ? null : site.blob());
        }
        Refusal.unless(nmethod.method().isNative || registers.pc() < nmethod.stubs(), "in a compiled method's stubs");
        Frame caller = jvm.machine().callerOfInterrupted(site.blob(), nmethod, registers, stack, jvm.memory());
        return convincing(walk.fromCompiled(nmethod, caller));
    }

    private static Walk convincing(Walk walk) throws Refusal {
        Refusal.unless(walk.reachedRoot || walk.isInContinuation || walk.depth >= CONVINCING_DEPTH, "too few frames");
        return walk;
    }

    /** While a method is entered or left, the frame pointer is its caller's, and a compiled caller has none. */
    private Walk inInterpreter() throws Refusal {
        Interpreter interpreter = jvm.interpreter();
        Walk walk = walks.get();
        long fp = registers.fp();
        long built = fp - registers.sp();
        if (built >= Long.BYTES && built < interpreter.fixedBytes()) {
            return walk.from(walk.callerOfInterpreted(fp));
        }
        long lastSp = interpreter.lastSp(stack, fp);
        if (lastSp == 0) {
            return walk.fromInterpreted(fp, registers.bcp());
        }
        Refusal.unless(
                jvm.machine().isBetweenFrames(registers, lastSp, stack, jvm.code(), interpreter),
                "between compiled and interpreted code");
        return walk.from(new Frame(registers.pc(), registers.sp(), fp));
    }

    /** @param stubs null in C code */
    private Walk inLeaf(@Nullable Blob stubs) throws Refusal {
        List<Attempt> attempts = new ArrayList<>();
        attempts.add(() -> byFramePointers(stubs != null, false));
        attempts.add(() -> frameless(stubs));
        attempts.add(() -> byFramePointers(stubs != null, true));
        if (stubs == null && jvm.machine() instanceof X86) {
            attempts.add(this::bySearch);
        }
        for (Attempt attempt : attempts) {
            try {
                return convincing(attempt.walk());
            } catch (Refusal e) {
                // The next may apply.
            }
        }
        throw new Refusal("a leaf call whose caller was not found");
    }

    private Walk frameless(@Nullable Blob stubs) throws Refusal {
        Frame caller = jvm.machine().callerOfFrameless(registers, stack);
        Walk walk = walks.get();
        if (jvm.interpreter().contains(caller.pc())) {
            boolean callsJava = jvm.interpreter().lastSp(stack, caller.fp()) != 0;
            Refusal.unless(stubs != null || !callsJava, "a Java call of C code");
            return callsJava ? walk.from(caller) : walk.fromInterpreted(caller.fp(), 0);
        }
        if (stubs != null) {
            return fromCall(
                    stubs.name.contains("adapter") ? jvm.machine().callerOfAdapter(registers, stack) : caller, true);
        }
        return fromCall(withoutPushed(caller, caller.sp()), false);
    }

    private Frame withoutPushed(Frame caller, long sp) throws Refusal {
        return new Frame(caller.pc(), sp + jvm.machine().pushedForCCall(caller.pc(), jvm.memory()), caller.fp());
    }

    /** The JVM's own C code and most stubs keep a chain of frame pointers. Compiled Java code does not. */
    private Walk byFramePointers(boolean startsInStub, boolean mayBeExact) throws Refusal {
        long fp = registers.fp();
        long below = registers.sp();
        long pc = registers.pc();
        boolean isInStub = startsInStub;
        for (int i = 0; i < MAX_C_FRAMES; i++) {
            Refusal.unless(fp >= below && stack.holds(fp), "no frame pointer");
            for (long at = below; at < fp; at += Long.BYTES) {
                Refusal.unless(
                        jvm.machine().strip(stack.word(at)) != jvm.callStubReturn(),
                        "the frame pointer of an entry frame");
            }
            if (jvm.interpreter().isFrame(stack, fp)) {
                return fromLeafCallOfInterpreter(fp);
            }
            Frame caller = jvm.machine().callerBelow(fp + Frame.LINK_BYTES, stack);
            Blob blob = isCompiledOrStub(caller.pc())
                    ? walks.get().siteAt(caller.pc()).blob()
                    : null;
            if (blob != null && blob.frameBytes > 0) {
                return isInStub
                        ? fromCall(caller, mayBeExact)
                        : fromCall(withoutPushed(caller, jvm.machine().endOfCFrame(fp, pc, jvm.memory())), false);
            }
            isInStub = blob != null;
            below = fp + Frame.LINK_BYTES;
            fp = caller.fp();
            pc = caller.pc();
        }
        throw new Refusal("too many C frames");
    }

    private boolean isCompiledOrStub(long pc) {
        return jvm.code().contains(pc) && !jvm.interpreter().contains(pc);
    }

    private Walk fromLeafCallOfInterpreter(long fp) throws Refusal {
        Refusal.unless(jvm.interpreter().lastSp(stack, fp) == 0, "the frame pointer of an outer frame");
        return walks.get().fromInterpreted(fp, 0);
    }

    /** @param mayBeExact whether it may be a call of Java code or of the runtime, which no C function is the target of */
    private Walk fromCall(Frame caller, boolean mayBeExact) throws Refusal {
        Walk walk = walks.get();
        Site site = walk.siteAt(caller.pc());
        Nmethod nmethod = site.blob().nmethod;
        Refusal.unless(site.blob().frameBytes > 0 && (mayBeExact || site.exactFrames() == null), "no leaf call");
        return nmethod == null || site.exactFrames() != null
                ? walk.from(caller)
                : walk.fromCompiled(nmethod, jvm.machine().callerBelow(caller.sp() + site.blob().frameBytes, stack));
    }

    /** On x86-64 the C library breaks the chain of frame pointers, but saves the one that it finds. Only one result will do. */
    private Walk bySearch() throws Refusal {
        Set<Long> links = new HashSet<>();
        Walk found = null;
        for (long at = registers.sp();
                at < registers.sp() + SEARCH_BYTES && stack.holds(at + Long.BYTES);
                at += Long.BYTES) {
            Walk walk = links.contains(at) && jvm.code().contains(jvm.machine().strip(stack.slot(at, 1)))
                    ? tryLink(at)
                    : null;
            if (walk != null) {
                Refusal.unless(found == null || found.frames.equals(walk.frames), "two possible callers");
                found = walk;
            }
            links.add(stack.word(at));
        }
        if (found == null) {
            throw new Refusal("no caller");
        }
        return found;
    }

    private @Nullable Walk tryLink(long link) {
        try {
            Frame caller = jvm.machine().callerBelow(link + Frame.LINK_BYTES, stack);
            return convincing(
                    jvm.interpreter().contains(caller.pc())
                            ? fromLeafCallOfInterpreter(caller.fp())
                            : fromCall(caller, false));
        } catch (Refusal e) {
            return null;
        }
    }
}
