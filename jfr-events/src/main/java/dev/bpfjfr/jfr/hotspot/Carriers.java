package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import org.jspecify.annotations.Nullable;

/** Finds the virtual thread that is mounted on a carrier thread, through the carrier's current continuation. */
final class Carriers {
    private final Class<?> virtualThread;
    private final VarHandle continuation;
    private final VarHandle task;
    private final VarHandle carrier;

    private Carriers(JdkAccess jdk) throws ReflectiveOperationException {
        MethodHandles.Lookup threads = jdk.lookupIn(Object.class.getModule(), "java.lang.Thread");
        MethodHandles.Lookup virtual = jdk.lookupIn(Object.class.getModule(), "java.lang.VirtualThread");
        MethodHandles.Lookup continuations = jdk.lookupIn(Object.class.getModule(), "jdk.internal.vm.Continuation");
        virtualThread = virtual.lookupClass();
        continuation = threads.findVarHandle(Thread.class, "cont", continuations.lookupClass());
        task = continuations.findVarHandle(continuations.lookupClass(), "target", Runnable.class);
        carrier = virtual.findVarHandle(virtualThread, "carrierThread", Thread.class);
    }

    /** Null if this JDK lacks the internal classes or fields that are needed. */
    static @Nullable Carriers find(JdkAccess jdk) {
        try {
            return new Carriers(jdk);
        } catch (ReflectiveOperationException e) {
            return null;
        }
    }

    @Nullable
    Thread mountedOn(Thread platform) {
        Object running = continuation.getAcquire(platform);
        Object wrapper = running == null ? null : task.get(running);
        if (wrapper == null || !wrapper.getClass().getPackageName().equals("java.lang")) {
            return null;
        }
        try {
            // The continuation's task is an anonymous class, with the virtual thread in a captured variable.
            for (java.lang.reflect.Field field : wrapper.getClass().getDeclaredFields()) {
                if (field.getType() == virtualThread && field.trySetAccessible()) {
                    Thread mounted = (Thread) field.get(wrapper);
                    return platform.equals((Thread) carrier.getAcquire(mounted)) ? mounted : null;
                }
            }
            return null;
        } catch (IllegalAccessException e) {
            return null;
        }
    }
}
