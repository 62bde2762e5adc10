package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.lang.reflect.Constructor;
import java.util.function.LongConsumer;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Threads that can commit an event in another thread's name. JFR always writes the committing thread, so its
 * {@code EventWriter.putEventThread()} is given a prologue:
 *
 * <pre>{@code
 * if (Thread.currentThread() instanceof BpfjfrRelayThread relay && relay.eventThreadId >= 0) {
 *     putLong(relay.eventThreadId);
 *     return;
 * }
 * }</pre>
 */
final class RelayThreads {
    /** The id that attributes events to the relay thread itself. Id 0 means no thread. */
    static final long SELF = -1;

    private static final String THREAD = "java/lang/Thread";
    private static final String FIELD = "eventThreadId";
    private static final String CONSTRUCTOR = "(Ljava/lang/Runnable;Ljava/lang/String;)V";

    private final Constructor<? extends Thread> constructor;

    RelayThreads(JdkAccess jdk) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = writerLookup(jdk);
        String writer = Type.getInternalName(lookup.lookupClass());
        // Fails here, rather than in the application's next event, if the JDK has changed.
        lookup.findVirtual(lookup.lookupClass(), "putLong", MethodType.methodType(void.class, long.class));
        String relay = writer.substring(0, writer.lastIndexOf('/')) + "/BpfjfrRelayThread";
        constructor = JdkAccess.defineOnce(lookup, relay, threadClass(relay))
                .asSubclass(Thread.class)
                .getConstructor(Runnable.class, String.class);
        jdk.prepend(lookup.lookupClass(), "putEventThread", "()V", code -> prologue(code, writer, relay));
    }

    private static MethodHandles.Lookup writerLookup(JdkAccess jdk) throws ReflectiveOperationException {
        Module jfr = jdk.jfrModule();
        try {
            return jdk.lookupIn(jfr, "jdk.jfr.internal.event.EventWriter");
        } catch (ClassNotFoundException e) {
            return jdk.lookupIn(jfr, "jdk.jfr.internal.EventWriter");
        }
    }

    Thread newThread(Runnable task, String name) {
        try {
            Thread thread = constructor.newInstance(task, name);
            ((LongConsumer) thread).accept(SELF);
            return thread;
        } catch (ReflectiveOperationException e) {
            throw new IllegalStateException("Cannot create a relay thread", e);
        }
    }

    /** The current thread must be a relay thread. */
    static void attributeTo(long jfrThreadId) {
        ((LongConsumer) Thread.currentThread()).accept(jfrThreadId);
    }

    private static void prologue(MethodVisitor code, String writer, String relay) {
        Label original = new Label();
        currentThread(code);
        code.visitTypeInsn(Opcodes.INSTANCEOF, relay);
        code.visitJumpInsn(Opcodes.IFEQ, original);
        wantedId(code, relay);
        code.visitInsn(Opcodes.LCONST_0);
        code.visitInsn(Opcodes.LCMP);
        code.visitJumpInsn(Opcodes.IFLT, original);
        code.visitVarInsn(Opcodes.ALOAD, 0);
        wantedId(code, relay);
        code.visitMethodInsn(Opcodes.INVOKEVIRTUAL, writer, "putLong", "(J)V", false);
        code.visitInsn(Opcodes.RETURN);
        code.visitLabel(original);
        code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
    }

    private static void wantedId(MethodVisitor code, String relay) {
        currentThread(code);
        code.visitTypeInsn(Opcodes.CHECKCAST, relay);
        code.visitFieldInsn(Opcodes.GETFIELD, relay, FIELD, "J");
    }

    private static void currentThread(MethodVisitor code) {
        code.visitMethodInsn(Opcodes.INVOKESTATIC, THREAD, "currentThread", "()Ljava/lang/Thread;", false);
    }

    /** A final Thread subclass whose {@link LongConsumer#accept} sets the field. */
    private static byte[] threadClass(String name) {
        ClassWriter writer = new ClassWriter(ClassWriter.COMPUTE_MAXS);
        String[] interfaces = {Type.getInternalName(LongConsumer.class)};
        writer.visit(
                Opcodes.V17,
                Opcodes.ACC_PUBLIC | Opcodes.ACC_FINAL | Opcodes.ACC_SUPER,
                name,
                null,
                THREAD,
                interfaces);
        writer.visitField(0, FIELD, "J", null, null).visitEnd();

        MethodVisitor init = writer.visitMethod(Opcodes.ACC_PUBLIC, "<init>", CONSTRUCTOR, null, null);
        for (int slot = 0; slot < 3; slot++) {
            init.visitVarInsn(Opcodes.ALOAD, slot);
        }
        init.visitMethodInsn(Opcodes.INVOKESPECIAL, THREAD, "<init>", CONSTRUCTOR, false);
        init.visitInsn(Opcodes.RETURN);
        init.visitMaxs(0, 0);

        MethodVisitor accept = writer.visitMethod(Opcodes.ACC_PUBLIC, "accept", "(J)V", null, null);
        accept.visitVarInsn(Opcodes.ALOAD, 0);
        accept.visitVarInsn(Opcodes.LLOAD, 1);
        accept.visitFieldInsn(Opcodes.PUTFIELD, name, FIELD, "J");
        accept.visitInsn(Opcodes.RETURN);
        accept.visitMaxs(0, 0);
        return writer.toByteArray();
    }
}
