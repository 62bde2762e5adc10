package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandles;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;
import org.objectweb.asm.Type;

/**
 * Keeps the errors that the JDK makes while it links the agent's code out of {@code jdk.JavaErrorThrow}.
 *
 * <p>For each new shape of lambda or method handle, HotSpot looks for a pregenerated form, and constructs and discards
 * a {@link NoSuchMethodError} if there is none. JFR records each error that is constructed, and JMC warns of 30 in a
 * minute. JFR's {@code ThrowableTracer.traceError} is therefore given a prologue:
 *
 * <pre>{@code
 * if (BpfjfrErrorFilter.ignored.test(errorOrItsClass)) {
 *     return;
 * }
 * }</pre>
 */
public final class LinkageErrors {
    private static final String FIELD = "ignored";
    private static final String PREDICATE = "java/util/function/Predicate";

    /** The thread that runs the agent's code although it is not the agent's. JFR's lock admits one at a time. */
    private static volatile @Nullable Thread guest;

    private LinkageErrors() {}

    /** Covers the current thread's group. If this JDK does not allow it, the errors are recorded. */
    public static void ignoreOnAgentThreads(JdkAccess jdk) {
        try {
            install(jdk, new Filter(Thread.currentThread().getThreadGroup()));
        } catch (ReflectiveOperationException | RuntimeException | LinkageError e) {
            // The recording is as useful with them, so this is not worth a warning.
        }
    }

    /** Makes a hook that JFR calls with its lock held count as the agent's code, on whichever thread it runs. */
    public static Runnable ignoreIn(Runnable hook) {
        return () -> {
            guest = Thread.currentThread();
            try {
                hook.run();
            } finally {
                guest = null;
            }
        };
    }

    // A lambda here would be linked before the filter is in place, and so cause the errors that it is to keep out.
    private static void install(JdkAccess jdk, Filter filter) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup;
        String descriptor;
        try {
            lookup = jdk.lookupIn(Object.class.getModule(), "jdk.internal.event.ThrowableTracer");
            descriptor = "(Ljava/lang/Class;Ljava/lang/String;)V";
        } catch (ClassNotFoundException before22) {
            lookup = jdk.lookupIn(jdk.jfrModule(), "jdk.jfr.internal.instrument.ThrowableTracer");
            descriptor = "(Ljava/lang/Error;Ljava/lang/String;)V";
        }
        String tracer = Type.getInternalName(lookup.lookupClass());
        String holder = tracer.substring(0, tracer.lastIndexOf('/')) + "/BpfjfrErrorFilter";
        java.lang.reflect.Field field =
                JdkAccess.defineOnce(lookup, holder, holderClass(holder)).getDeclaredField(FIELD);
        field.setAccessible(true);
        field.set(null, filter);
        // A dry run, so that nothing is left to load inside the constructor of an application's error.
        if (!filter.test(NoSuchMethodError.class)) {
            throw new IllegalStateException("the filter does not know the agent's own thread");
        }
        jdk.prepend(lookup.lookupClass(), "traceError", descriptor, new Prologue(holder));
    }

    /** This runs in the constructor of every {@link Error}, so it allocates and links nothing. */
    private static final class Filter implements Predicate<Object> {
        private final ThreadGroup agentThreads;

        Filter(ThreadGroup agentThreads) {
            this.agentThreads = agentThreads;
        }

        @Override
        public boolean test(Object errorOrItsClass) {
            Class<?> type = errorOrItsClass instanceof Class<?> given ? given : errorOrItsClass.getClass();
            if (type != NoSuchMethodError.class && type != IncompatibleClassChangeError.class) {
                return false;
            }
            Thread current = Thread.currentThread();
            return agentThreads.equals(current.getThreadGroup()) || current.equals(guest);
        }
    }

    private record Prologue(String holder) implements JdkAccess.Prologue {
        @Override
        public void writeTo(MethodVisitor code) {
            Label original = new Label();
            code.visitFieldInsn(Opcodes.GETSTATIC, holder, FIELD, "L" + PREDICATE + ";");
            code.visitVarInsn(Opcodes.ALOAD, 0);
            code.visitMethodInsn(Opcodes.INVOKEINTERFACE, PREDICATE, "test", "(Ljava/lang/Object;)Z", true);
            code.visitJumpInsn(Opcodes.IFEQ, original);
            code.visitInsn(Opcodes.RETURN);
            code.visitLabel(original);
            code.visitFrame(Opcodes.F_SAME, 0, null, 0, null);
        }
    }

    private static byte[] holderClass(String name) {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SUPER, name, null, "java/lang/Object", null);
        writer.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE, FIELD, "L" + PREDICATE + ";", null, null)
                .visitEnd();
        return writer.toByteArray();
    }
}
