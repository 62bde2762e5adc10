package dev.bpfjfr.jfr.hotspot.unwind;

import dev.bpfjfr.protocol.stacks.StackCopy.Registers;
import java.nio.IntBuffer;

/** arm64. */
final class Arm64 extends Machine {
    private static final int INSTRUCTION_BYTES = 4;
    private static final int LONGEST_PROLOGUE = 24;

    /** The instructions after the frame is gone: a check of the return address, the safepoint poll, and {@code ret}. */
    private static final int LONGEST_EPILOGUE = 8;

    private static final int LONGEST_C_FUNCTION = 512;

    /** From JDK 21 on, three instructions that do nothing can come first. */
    private static final int INSTRUCTIONS_TO_POP = 4;

    private static final long ADDRESS_BITS = (1L << 48) - 1;

    private static final int IMMEDIATE_MASK = 0xff8003ff;
    private static final int SUB_SP = 0xd10003ff;
    private static final int ADD_SP = 0x910003ff;

    /** {@code sub sp, sp, xN}, for a frame too large for an immediate. */
    private static final int SUB_SP_REGISTER = 0xcb2063ff;

    private static final int PUSH_FP_LR = 0xa9bf7bfd;
    private static final int POP_FP_LR = 0xa8c17bfd;
    private static final int POP_PAIR_MASK = 0xffff83e0;
    private static final int ADD_SP_16 = 0x910043ff;
    private static final int STORE_FP_LR = 0xa9007bfd;
    private static final int STORE_MASK = 0xffc07fff;

    @Override
    int bytecodePointerSlot() {
        return -9;
    }

    @Override
    int callWrapperSlot() {
        return -8;
    }

    @Override
    long strip(long returnAddress) {
        return returnAddress & ADDRESS_BITS;
    }

    @Override
    Frame callerOfInterrupted(Blob blob, Nmethod nmethod, Registers registers, StackBytes stack, Memory memory)
            throws Refusal {
        long pc = registers.pc();
        if (blob.frameBytes == 0) {
            return callerOfFrameless(registers, stack);
        }
        int count = (int) Math.max(0, Math.min(LONGEST_PROLOGUE, (pc - nmethod.code()) / INSTRUCTION_BYTES));
        IntBuffer code = memory.read(pc - (long) count * INSTRUCTION_BYTES, (count + 1L) * INSTRUCTION_BYTES)
                .asIntBuffer();
        if (pc < nmethod.frameComplete()) {
            return callerInPrologue(code, count, registers, stack);
        } else if (code.get(count) == POP_FP_LR) {
            return callerBelow(registers.sp() + 2 * Long.BYTES, stack);
        }
        for (int i = count - 1; i >= Math.max(0, count - LONGEST_EPILOGUE) && !endsBlock(code.get(i)); i--) {
            int instruction = code.get(i);
            if (instruction == POP_FP_LR
                    || ((instruction & IMMEDIATE_MASK) == ADD_SP && immediate(instruction) == blob.frameBytes)) {
                return callerOfFrameless(registers, stack);
            }
        }
        return callerBelow(registers.sp() + blob.frameBytes, stack);
    }

    private Frame callerInPrologue(IntBuffer code, int count, Registers registers, StackBytes stack) throws Refusal {
        long frameEnd = registers.sp();
        boolean isSaved = false;
        for (int i = 0; i < count; i++) {
            int instruction = code.get(i);
            Refusal.unless((instruction & 0xffe0ffff) != SUB_SP_REGISTER, "the prologue of a large frame");
            frameEnd += instruction == PUSH_FP_LR ? 2 * Long.BYTES : 0;
            frameEnd += (instruction & IMMEDIATE_MASK) == SUB_SP ? immediate(instruction) : 0;
            isSaved |= instruction == PUSH_FP_LR || (instruction & STORE_MASK) == STORE_FP_LR;
        }
        return isSaved ? callerBelow(frameEnd, stack) : new Frame(strip(registers.lr()), frameEnd, registers.fp());
    }

    private static int immediate(int instruction) {
        return ((instruction >> 10) & 0xfff) << (((instruction >> 22) & 1) * 12);
    }

    /** {@code b} and {@code bl}, or {@code br}, {@code blr} and {@code ret}. */
    private static boolean endsBlock(int instruction) {
        return (instruction & 0x7c000000) == 0x14000000 || (instruction & 0xfe000000) == 0xd6000000;
    }

    @Override
    Frame callerOfFrameless(Registers registers, StackBytes stack) {
        return new Frame(strip(registers.lr()), registers.sp(), registers.fp());
    }

    @Override
    boolean isBetweenFrames(
            Registers registers, long lastSp, StackBytes stack, CodeCache code, Interpreter interpreter) {
        return interpreter.contains(strip(registers.lr()));
    }

    @Override
    Frame callerOfAdapter(Registers registers, StackBytes stack) throws Refusal {
        throw new Refusal("an adapter has moved the stack pointer");
    }

    /** The frame pointer lies at the bottom of the frame, so only the function's prologue tells its size. */
    @Override
    long endOfCFrame(long fp, long pc, Memory memory) throws Refusal {
        IntBuffer code = memory.read(
                        pc - (long) LONGEST_C_FUNCTION * INSTRUCTION_BYTES,
                        (long) LONGEST_C_FUNCTION * INSTRUCTION_BYTES)
                .asIntBuffer();
        long savedAt = -1;
        for (int i = LONGEST_C_FUNCTION - 1; i >= 0; i--) {
            int instruction = code.get(i);
            if (savedAt < 0 && (instruction & STORE_MASK) == (PUSH_FP_LR & STORE_MASK)) {
                return fp - pairOffset(instruction);
            } else if (savedAt < 0 && (instruction & STORE_MASK) == STORE_FP_LR) {
                savedAt = pairOffset(instruction);
            } else if (savedAt >= 0 && (instruction & IMMEDIATE_MASK) == SUB_SP) {
                return fp - savedAt + immediate(instruction);
            }
        }
        throw new Refusal("a C function without a prologue");
    }

    private static long pairOffset(int instruction) {
        return (long) ((instruction << 10) >> 25) * Long.BYTES;
    }

    /** Some calls push two words, and take them off again just after. */
    @Override
    int pushedForCCall(long returnAddress, Memory memory) throws Refusal {
        IntBuffer code = memory.read(returnAddress, (long) INSTRUCTIONS_TO_POP * INSTRUCTION_BYTES)
                .asIntBuffer();
        for (int i = 0; i < INSTRUCTIONS_TO_POP; i++) {
            int instruction = code.get(i);
            if (instruction == ADD_SP_16
                    || ((instruction & POP_PAIR_MASK) == (POP_FP_LR & POP_PAIR_MASK) && instruction != POP_FP_LR)) {
                return 2 * Long.BYTES;
            }
        }
        return 0;
    }
}
