package dev.bpfjfr.agent.jvm.hooks;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.FieldVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/** Writes the calls of {@link BpfjfrHooks} into one class. It adds no branch and no local, so the stack map frames stay valid. */
final class HookWriter extends ClassVisitor {
    private static final String BRIDGE = Type.getInternalName(BpfjfrHooks.class);
    private static final int CALL_STACK = 3;

    /** The hooks that found their place. */
    final Set<Hook> placed = new HashSet<>();

    /** The names of the class's fields and methods. */
    final Set<String> members = new HashSet<>();

    final Map<String, Integer> constants = new HashMap<>();

    private final Map<Hook, Integer> numbers;
    private final ClassWriter writer;
    private final String owner;

    HookWriter(byte[] original, Map<Hook, Integer> numbers) {
        super(Opcodes.ASM9);
        this.numbers = numbers;
        ClassReader reader = new ClassReader(original);
        owner = reader.getClassName();
        writer = new ClassWriter(reader, 0);
        cv = writer;
        reader.accept(this, 0);
    }

    byte[] bytes() {
        return writer.toByteArray();
    }

    @Override
    public FieldVisitor visitField(
            int access, String name, String descriptor, @Nullable String signature, @Nullable Object value) {
        members.add(name);
        if (value instanceof Integer number) {
            constants.put(name, number);
        }
        return super.visitField(access, name, descriptor, signature, value);
    }

    @Override
    public MethodVisitor visitMethod(
            int access, String name, String descriptor, @Nullable String signature, String @Nullable [] thrown) {
        members.add(name);
        MethodVisitor next = super.visitMethod(access, name, descriptor, signature, thrown);
        List<Hook> hooks = new ArrayList<>();
        for (Hook hook : numbers.keySet()) {
            int wanted = hook.place == Hook.Place.STATIC_ENTRY ? Opcodes.ACC_STATIC : 0;
            if ((access & (Opcodes.ACC_STATIC | Opcodes.ACC_SYNTHETIC)) == wanted && hook.isIn(name, descriptor)) {
                hooks.add(hook);
            }
        }
        return hooks.isEmpty() ? next : new HookedMethod(next, hooks, descriptor.startsWith("(L"));
    }

    private final class HookedMethod extends MethodVisitor {
        private final List<Hook> hooks;
        private final boolean takesObject;
        private final Label body = new Label();

        HookedMethod(MethodVisitor next, List<Hook> hooks, boolean takesObject) {
            super(Opcodes.ASM9, next);
            this.hooks = hooks;
            this.takesObject = takesObject;
        }

        @Override
        public void visitCode() {
            super.visitCode();
            write(Hook.Place.ENTRY, null);
            write(Hook.Place.STATIC_ENTRY, null);
            super.visitLabel(body);
        }

        @Override
        public void visitMethodInsn(int opcode, String type, String name, String descriptor, boolean isInterface) {
            write(Hook.Place.BEFORE_CALL, name);
            super.visitMethodInsn(opcode, type, name, descriptor, isInterface);
        }

        @Override
        public void visitInsn(int opcode) {
            if (opcode == Opcodes.ARETURN) {
                write(Hook.Place.RESULT, null);
            }
            if (opcode >= Opcodes.IRETURN && opcode <= Opcodes.RETURN) {
                write(Hook.Place.RETURN, null);
                write(Hook.Place.EXIT, null);
            }
            super.visitInsn(opcode);
        }

        @Override
        public void visitMaxs(int maxStack, int maxLocals) {
            if (has(Hook.Place.EXIT)) {
                // Declared last, so that the method's own handlers come first.
                Label handler = new Label();
                super.visitTryCatchBlock(body, handler, handler, null);
                super.visitLabel(handler);
                super.visitFrame(Opcodes.F_FULL, 1, new Object[] {owner}, 1, new Object[] {"java/lang/Throwable"});
                write(Hook.Place.EXIT, null);
                super.visitInsn(Opcodes.ATHROW);
            }
            super.visitMaxs(Math.max(1, maxStack) + CALL_STACK, maxLocals);
        }

        private boolean has(Hook.Place place) {
            for (Hook hook : hooks) {
                if (hook.place == place) {
                    return true;
                }
            }
            return false;
        }

        private void write(Hook.Place place, @Nullable String callee) {
            for (Hook hook : hooks) {
                if (hook.place != place || !Objects.equals(hook.callee, callee)) {
                    continue;
                }
                if (place == Hook.Place.RESULT || place == Hook.Place.BEFORE_CALL) {
                    super.visitInsn(Opcodes.DUP);
                } else if (takesObject && place != Hook.Place.EXIT && place != Hook.Place.STATIC_ENTRY) {
                    super.visitVarInsn(Opcodes.ALOAD, 1);
                } else {
                    super.visitInsn(Opcodes.ACONST_NULL);
                }
                super.visitVarInsn(Opcodes.ALOAD, 0);
                super.visitLdcInsn(numbers.get(hook));
                super.visitMethodInsn(
                        Opcodes.INVOKESTATIC, BRIDGE, "call", "(Ljava/lang/Object;Ljava/lang/Object;I)V", false);
                placed.add(hook);
            }
        }
    }
}
