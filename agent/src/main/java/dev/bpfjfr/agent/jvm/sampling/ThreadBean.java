package dev.bpfjfr.agent.jvm.sampling;

import dev.bpfjfr.jfr.hotspot.OsThreadIds;
import java.lang.management.ManagementFactory;
import java.lang.management.ThreadInfo;
import java.lang.management.ThreadMXBean;
import org.jspecify.annotations.Nullable;

/** What the JVM itself knows of its threads. No call here needs a safepoint. */
final class ThreadBean {
    private final ThreadMXBean bean = ManagementFactory.getThreadMXBean();

    /** What a thread waits on. {@code ownerId} is -1 unless a platform thread holds it. */
    record Lock(long ownerId) {}

    private ThreadBean() {
        // The first lookup by id takes a lock of the JVM's, which no application thread should wait for.
        Thread self = Thread.currentThread();
        lockOf(self);
        OsThreadIds.liveThreads().stream().limit(2).forEach(this::updateCpuTime);
    }

    /** Null in a runtime image without that module. */
    static @Nullable ThreadBean create() {
        return ModuleLayer.boot().findModule("java.management").isPresent() ? new ThreadBean() : null;
    }

    /** Reading a thread's CPU clock makes the kernel bring its {@code schedstat} up to date. Returns whether it did. */
    boolean updateCpuTime(Thread thread) {
        // A subclass can override the id.
        return thread.getId() > 0 && bean.getThreadCpuTime(thread.getId()) >= 0;
    }

    /** Null unless it waits on a monitor or parks on an object. */
    @Nullable
    Lock lockOf(Thread thread) {
        ThreadInfo info = thread.getId() > 0 ? bean.getThreadInfo(thread.getId()) : null;
        return info == null || info.getLockInfo() == null ? null : new Lock(info.getLockOwnerId());
    }
}
