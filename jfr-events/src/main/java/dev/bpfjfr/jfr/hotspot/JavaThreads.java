package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;

/** What HotSpot knows of a {@link Thread} and keeps from the public API. */
final class JavaThreads {
    private final VarHandle eetop;
    private final MethodHandle jfrId;

    JavaThreads(JdkAccess jdk) throws ReflectiveOperationException {
        eetop = jdk.lookupIn(Object.class.getModule(), "java.lang.Thread")
                .findVarHandle(Thread.class, "eetop", long.class);
        MethodHandles.Lookup lookup = jdk.lookupIn(jdk.jfrModule(), "jdk.jfr.internal.JVM");
        Class<?> jvm = lookup.lookupClass();
        MethodHandle method = lookup.unreflect(jvm.getMethod("getThreadId", Thread.class));
        // On JDK 17 it is an instance method.
        jfrId = method.type().parameterCount() == 1
                ? method
                : method.bindTo(jvm.getMethod("getJVM").invoke(null));
    }

    /** The address of the thread's {@code JavaThread}, or 0 if it is not running. */
    long address(Thread thread) {
        return (long) eetop.get(thread);
    }

    /** The id by which recordings refer to the thread. On JDK 17 this is not {@code Thread.getId()}. */
    long jfrId(Thread thread) {
        try {
            return (long) jfrId.invokeExact(thread);
        } catch (Throwable e) {
            throw new IllegalStateException("JVM.getThreadId failed", e);
        }
    }

    /** The live platform threads. Unlike {@code Thread.getAllStackTraces()}, this needs no safepoint. */
    static List<Thread> all() {
        ThreadGroup root = Thread.currentThread().getThreadGroup();
        while (root.getParent() != null) {
            root = root.getParent();
        }
        Thread[] threads = new Thread[2 * root.activeCount() + 16];
        return Arrays.asList(threads).subList(0, root.enumerate(threads));
    }
}
