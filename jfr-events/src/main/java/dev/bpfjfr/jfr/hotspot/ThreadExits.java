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
 * Records the OS id and JFR id of each Java thread as it exits. The thread's last records may be read from the ring
 * buffer only later, when its ids can no longer be looked up.
 *
 * <p>The hook is a call inserted into {@code Thread.exit()}, which the JVM runs on the exiting thread.
 */
final class ThreadExits {
    record Exit(int tid, long jfrId, long nanoTime) {}

    private static final String HOLDER = "java/lang/BpfjfrThreadExit";
    private static final String FIELD = "listener";
    private static final String RUNNABLE = "Ljava/lang/Runnable;";

    /** The OS thread of {@code main} goes on as {@code DestroyJavaVM}. This name tells stalls.bpf.c when. */
    private static final String HANDOVER_NAME = "bpfjfr:";

    private static final int MAX_UNREAD = 1 << 15;

    private final Queue<Exit> unread = new ConcurrentLinkedQueue<>();
    private final AtomicInteger unreadCount = new AtomicInteger();
    private final JavaThreads threads;

    /** That of {@code main}, if it is still running. */
    private final long oldestThreadId =
            JavaThreads.all().stream().mapToLong(Thread::getId).min().orElse(0);

    ThreadExits(JavaThreads threads) {
        this.threads = threads;
    }

    void install(JdkAccess jdk) throws ReflectiveOperationException {
        MethodHandles.Lookup lookup = jdk.lookupIn(Object.class.getModule(), "java.lang.Thread");
        Class<?> holder = JdkAccess.defineOnce(lookup, HOLDER, holderClass());
        VarHandle listener = lookup.findStaticVarHandle(holder, FIELD, Runnable.class);
        // A dry run, so that no application thread has to load and link these classes. poll() discards its entry.
        recordExit();
        poll();
        Runnable earlierAgent = (Runnable) listener.getVolatile();
        Runnable chained = () -> {
            if (earlierAgent != null) {
                earlierAgent.run();
            }
            recordExitQuietly();
        };
        listener.setVolatile(chained);
        jdk.prepend(Thread.class, "exit", "()V", code -> {
            code.visitFieldInsn(Opcodes.GETSTATIC, HOLDER, FIELD, RUNNABLE);
            code.visitMethodInsn(Opcodes.INVOKEINTERFACE, "java/lang/Runnable", "run", "()V", true);
        });
    }

    private void recordExitQuietly() {
        try {
            if (Thread.currentThread().getId() == oldestThreadId) {
                OwnProcess.renameDuring(HANDOVER_NAME, this::recordExit);
            } else {
                recordExit();
            }
        } catch (Throwable e) {
            // The rest of Thread.exit() must still run. The only loss is that this thread's unread records name no
            // thread.
        }
    }

    private void recordExit() {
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
