package dev.bpfjfr.jfr.hotspot;

import java.lang.invoke.MethodHandles;
import java.lang.invoke.VarHandle;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.atomic.AtomicInteger;
import org.jspecify.annotations.Nullable;
import org.objectweb.asm.ClassWriter;
import org.objectweb.asm.Opcodes;

/**
 * Notes each Java thread as it ends, since its last records may be read only when nothing else knows its OS id.
 * {@code Thread.exit()}, which the JVM calls on the ending thread, gets a call to a listener.
 */
final class ThreadExits {
    record Exit(int tid, long jfrId, long nanoTime) {}

    private static final String HOLDER = "java/lang/BpfjfrThreadExit";
    private static final String FIELD = "listener";
    private static final String RUNNABLE = "Ljava/lang/Runnable;";
    private static final int MAX_UNREAD = 1 << 15;

    private final Queue<Exit> unread = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unreadCount = new AtomicInteger();
    private final JavaThreads threads;

    ThreadExits(JavaThreads threads) {
        this.threads = threads;
    }

    void install(JdkAccess jdk) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = jdk.lookupIn(Object.class.getModule(), "java.lang.Thread");
        Class<?> holder = JdkAccess.defineOnce(lookup, HOLDER, ThreadExits::holderClass);
        VarHandle listener = lookup.findStaticVarHandle(holder, FIELD, Runnable.class);
        // Links everything now, so that no application thread has to. The note is dropped again.
        note();
        poll();
        Runnable earlierAgent = (Runnable) listener.getVolatile();
        Runnable chained = () -> {
            if (earlierAgent != null) {
                earlierAgent.run();
            }
            noteQuietly();
        };
        listener.setVolatile(chained);
        jdk.prepend(Thread.class, "exit", code -> {
            code.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, FIELD, RUNNABLE);
            code.visitMethodInsn(Opcodes.INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
        });
    }

    private void noteQuietly() {
        try {
            note();
        } catch (Throwable e) {
            // The thread's own clean-up must still run. Its unread records will name no thread.
        }
    }

    private void note() {
        unread.add(new Exit(OwnProcess.currentTid(), threads.jfrId(Thread.currentThread()), System.nanoTime()));
        if (unreadCount.incrementAndGet() > MAX_UNREAD) {
            poll();
        }
    }

    @Nullable
    Exit poll() {
        Exit exit = unread.poll();
        if (exit != null) {
            unreadCount.decrementAndGet();
        }
        return exit;
    }

    private static byte[] holderClass() {
        ClassWriter writer = new ClassWriter(0);
        writer.visit(Opcodes.V17, Opcodes.ACC_FINAL | Opcodes.ACC_SUPER, HOLDER, null, "java/lang/Object", null);
        writer.visitField(Opcodes.ACC_STATIC | Opcodes.ACC_VOLATILE, FIELD, RUNNABLE, null, null)
                .visitEnd();
        return writer.toByteArray();
    }
}
