package dev.bpfjfr.jfr.hotspot.unwind;

/** The interpreter's code and frames. Slots are in words from the frame pointer, and most are not exported. */
final class Interpreter {
    static final int SENDER_SP_SLOT = -1;
    private static final int LAST_SP_SLOT = -2;
    private static final int METHOD_SLOT = -3;

    private final Methods methods;
    private final int bcpSlot;
    private final long start;
    private final long end;

    Interpreter(VmTypes vm, Memory memory, Methods methods, Machine machine) throws Refusal {
        this.methods = methods;
        bcpSlot = machine.bytecodePointerSlot();
        long queue = vm.member("AbstractInterpreter._code").of(memory, 0);
        start = vm.member("StubQueue._stub_buffer").of(memory, queue);
        end = start + vm.member("StubQueue._buffer_limit").of(memory, queue);
    }

    boolean contains(long pc) {
        return pc >= start && pc < end;
    }

    /** The method of the frame. It must agree with the frame on its constant pool and its bytecodes. */
    JavaMethod methodOf(StackBytes stack, long fp) throws Refusal {
        long address = stack.slot(fp, METHOD_SLOT);
        long cache = stack.slot(fp, bcpSlot + 2);
        long bcp = savedBcp(stack, fp);
        JavaMethod method = methods.lastSeenAt(address);
        if (method == null || !fits(method, cache, bcp)) {
            method = methods.read(address);
            Refusal.unless(fits(method, cache, bcp), "an interpreted frame of another method");
        }
        return method;
    }

    private static boolean fits(JavaMethod method, long cache, long bcp) {
        return method.constantPoolCache == cache && (method.isNative || method.holds(bcp));
    }

    boolean isFrame(StackBytes stack, long fp) {
        try {
            methodOf(stack, fp);
            return true;
        } catch (Refusal e) {
            return false;
        }
    }

    /** It is current only during a call. */
    long savedBcp(StackBytes stack, long fp) throws Refusal {
        return stack.slot(fp, bcpSlot);
    }

    /** 0 unless the frame is calling a Java method. In a chunk, and from JDK 22 on, it is in words from the frame pointer. */
    long lastSp(StackBytes stack, long fp) throws Refusal {
        long value = stack.slot(fp, LAST_SP_SLOT);
        return value < 0 ? fp + value * Long.BYTES : value;
    }

    /** In a chunk: the address of the first local variable, which is the frame's highest word. */
    long localsInChunk(StackBytes chunk, long fp) throws Refusal {
        return fp + chunk.slot(fp, bcpSlot + 1) * Long.BYTES;
    }

    /** How far below the frame pointer the part reaches that every frame has. */
    int fixedBytes() {
        return (1 - bcpSlot) * Long.BYTES;
    }
}
