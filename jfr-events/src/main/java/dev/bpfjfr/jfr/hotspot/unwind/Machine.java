package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy.Registers;

/** What differs between the architectures. */
public abstract class Machine {
    Machine() {}

    public static Machine of(boolean isArm64) {
        return isArm64 ? new Arm64() : new X86();
    }

    /** In an interpreted frame, in words from the frame pointer. The two words above it are its locals and its pool's cache. */
    abstract int bytecodePointerSlot();

    /** Likewise, of the {@code JavaCallWrapper} in the frame from which the JVM called Java code. */
    abstract int callWrapperSlot();

    /** A return address, without its signature. */
    abstract long strip(long returnAddress);

    /** The caller of a compiled method that was interrupted anywhere, its prologue and epilogue included. */
    abstract Frame callerOfInterrupted(Blob blob, Nmethod nmethod, Registers registers, StackBytes stack, Memory memory)
            throws Refusal;

    /** The caller of code that has built no frame. */
    abstract Frame callerOfFrameless(Registers registers, StackBytes stack) throws Refusal;

    /** Whether the interpreter runs a direct callee of an interpreted frame, which is just being entered or left. */
    abstract boolean isBetweenFrames(
            Registers registers, long lastSp, StackBytes stack, CodeCache code, Interpreter interpreter) throws Refusal;

    /** The compiled caller of an adapter, which makes room for the interpreter's arguments. */
    abstract Frame callerOfAdapter(Registers registers, StackBytes stack) throws Refusal;

    /** Where the frame of a C function ends, given its frame pointer and any address that it has run to. */
    abstract long endOfCFrame(long fp, long pc, Memory memory) throws Refusal;

    /** How many bytes compiled code has pushed for the call of C code that returns here. */
    abstract int pushedForCCall(long returnAddress, Memory memory) throws Refusal;

    /** The caller of the frame that ends at an address with the caller's frame pointer and the return address. */
    final Frame callerBelow(long frameEnd, StackBytes stack) throws Refusal {
        return new Frame(strip(stack.slot(frameEnd, -1)), frameEnd, stack.slot(frameEnd, -2));
    }
}
