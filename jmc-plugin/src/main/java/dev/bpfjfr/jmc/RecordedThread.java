package dev.bpfjfr.jmc;

import org.jspecify.annotations.Nullable;
import org.openjdk.jmc.common.IMCThread;
import org.openjdk.jmc.common.IMCThreadGroup;

/** A thread that stays the same from chunk to chunk, and when it is renamed. */
public final class RecordedThread {
    private record OsId(long id) {}

    private final Object identity;
    private final @Nullable String name;
    private final @Nullable IMCThread known;

    private RecordedThread(Object identity, @Nullable String name, @Nullable IMCThread known) {
        this.identity = identity;
        this.name = name;
        this.known = known;
    }

    static RecordedThread of(IMCThread thread) {
        // JMC compares threads by their OS id, which virtual threads lack and the kernel reuses.
        Long javaId = thread.getThreadId();
        return new RecordedThread(javaId != null && javaId > 0 ? javaId : thread, thread.getThreadName(), thread);
    }

    /** One that only the kernel could name. */
    static RecordedThread ofKernel(long osId, @Nullable String osName) {
        return new RecordedThread(new OsId(osId), osName, null);
    }

    public String name() {
        if (name == null || name.isEmpty()) {
            return "#" + (identity instanceof OsId os ? os.id : javaId());
        }
        return name;
    }

    /** 0 for the JVM's internal threads. */
    public long javaId() {
        return identity instanceof Long id ? id : 0;
    }

    public boolean isVirtual() {
        IMCThreadGroup group = known == null ? null : known.getThreadGroup();
        return group != null && "VirtualThreads".equals(group.getName());
    }

    public boolean belongsToAgent() {
        return isAgents(name);
    }

    public static boolean isAgents(@Nullable String threadName) {
        return threadName != null && threadName.startsWith("bpfjfr-");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordedThread thread && identity.equals(thread.identity);
    }

    @Override
    public int hashCode() {
        return identity.hashCode();
    }
}
