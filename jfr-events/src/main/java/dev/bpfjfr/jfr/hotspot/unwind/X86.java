package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy.Registers;
import java.nio.ByteBuffer;

/** x86-64. */
final class X86 extends Machine {
    private static final int ALIGNMENT = 16;
    private static final int MAX_ARGUMENT_BYTES = 256;
    private static final int BYTES_BEFORE = 3;
    private static final int BYTES_FROM = 8;

    private static final byte PUSH_RBP = 0x55;
    private static final byte POP_RBP = 0x5d;

    /** The first three bytes of these instructions, little-endian. */
    private static final int MOV_RBP_RSP = 0xec8b48;

    private static final int SUB_RSP_8_BITS = 0xec8348;
    private static final int SUB_RSP_32_BITS = 0xec8148;

    /** The first four of {@code mov [rsp + offset], rbp}. */
    private static final int SAVE_RBP_8_BITS = 0x246c8948;

    private static final int SAVE_RBP_32_BITS = 0x24ac8948;

    @Override
    int bytecodePointerSlot() {
        return -8;
    }

    @Override
    int callWrapperSlot() {
        return -6;
    }

    @Override
    long strip(long returnAddress) {
        return returnAddress;
    }

    /**
     * A frame is built by {@code push rbp; sub rsp}, or by {@code sub rsp} and then saving rbp, and is taken down by
     * {@code add rsp; pop rbp}. The stack pointer is aligned from the first of these to the last, and at no other time.
     */
    @Override
    Frame callerOfInterrupted(Blob blob, Nmethod nmethod, Registers registers, StackBytes stack, Memory memory)
            throws Refusal {
        long sp = registers.sp();
        if (sp % ALIGNMENT != 0 || blob.frameBytes == 0) {
            return callerOfFrameless(registers, stack);
        }
        ByteBuffer code = memory.read(registers.pc() - BYTES_BEFORE, BYTES_BEFORE + BYTES_FROM);
        int next = code.getInt(BYTES_BEFORE);
        int opcode = next & 0xffffff;
        boolean followsPush = code.get(BYTES_BEFORE - 1) == PUSH_RBP || (code.getInt(0) & 0xffffff) == MOV_RBP_RSP;
        if ((byte) next == POP_RBP
                || (followsPush && (opcode == MOV_RBP_RSP || opcode == SUB_RSP_8_BITS || opcode == SUB_RSP_32_BITS))) {
            return callerBelow(sp + 2 * Long.BYTES, stack);
        }
        Frame caller = callerBelow(sp + blob.frameBytes, stack);
        int offset = next == SAVE_RBP_8_BITS ? code.get(BYTES_BEFORE + 4) : code.getInt(BYTES_BEFORE + 4);
        boolean savesRbp =
                (next == SAVE_RBP_8_BITS || next == SAVE_RBP_32_BITS) && offset == blob.frameBytes - 2 * Long.BYTES;
        return savesRbp ? new Frame(caller.pc(), caller.sp(), registers.fp()) : caller;
    }

    @Override
    Frame callerOfFrameless(Registers registers, StackBytes stack) throws Refusal {
        long sp = registers.sp();
        boolean hasPushedRbp = sp % ALIGNMENT == 0 && stack.word(sp) == registers.fp();
        return hasPushedRbp
                ? callerBelow(sp + 2 * Long.BYTES, stack)
                : new Frame(stack.word(sp), sp + Long.BYTES, registers.fp());
    }

    /** A compiled frame in between would have left its return address there, and not on top of the stack. */
    @Override
    boolean isBetweenFrames(Registers registers, long lastSp, StackBytes stack, CodeCache code, Interpreter interpreter)
            throws Refusal {
        long top = stack.word(registers.sp());
        for (long at = registers.sp() + Long.BYTES; at < lastSp; at += Long.BYTES) {
            if (code.contains(stack.word(at))) {
                return false;
            }
        }
        return !code.contains(top) || interpreter.contains(top);
    }

    /** It keeps the caller's stack pointer in r13, and moves the return address to the new top. */
    @Override
    Frame callerOfAdapter(Registers registers, StackBytes stack) throws Refusal {
        long room = registers.bcp() - registers.sp();
        Frame caller = callerOfFrameless(registers, stack);
        return room > 0 && room <= MAX_ARGUMENT_BYTES ? new Frame(caller.pc(), registers.bcp(), caller.fp()) : caller;
    }

    @Override
    long endOfCFrame(long fp, long pc, Memory memory) {
        return fp + 2 * Long.BYTES;
    }

    @Override
    int pushedForCCall(long returnAddress, Memory memory) {
        return 0;
    }
}
