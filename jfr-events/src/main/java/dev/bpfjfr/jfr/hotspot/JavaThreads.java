package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandle;
import java.lang.invoke.VarHandle;
import java.util.Arrays;
import java.util.List;

/** Reads properties of a {@link Thread} that the public API does not expose. */
final class JavaThreads {
    private final VarHandle eetop;
    private final MethodHandle jfrId;

    JavaThreads(JdkAccess jdk) throws ReflectiveOperationException {
        eetop = jdk.lookupIn(Object.class.getModule(), "java.lang.Thread")
                .findVarHandle(Thread.class, "eetop", long.class);
        jfrId = jdk.jfrMethod("getThreadId", Thread.class);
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
