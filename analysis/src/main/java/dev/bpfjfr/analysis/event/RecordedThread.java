package dev.bpfjfr.analysis.event;

import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A thread that stays the same from chunk to chunk, and when it is renamed. */
public final class RecordedThread {
    private static final Pattern DIGITS = Pattern.compile("\\d+");

    private record OsId(long id) {}

    private final Object identity;
    private final @Nullable String name;
    private final boolean virtual;
    private final int hash;

    private RecordedThread(Object identity, @Nullable String name, boolean virtual) {
        this.identity = identity;
        this.name = name;
        this.virtual = virtual;
        hash = identity.hashCode();
    }

    /** Java threads go by their Java id, since virtual threads have no OS id and the kernel reuses them. */
    public static RecordedThread ofJava(long javaId, @Nullable String name, boolean virtual) {
        return new RecordedThread(javaId, name, virtual);
    }

    /** A thread that runs no Java code, such as a GC worker. The key is equal in every chunk, and is no {@code Long}. */
    public static RecordedThread ofVm(Object key, @Nullable String name) {
        return new RecordedThread(key, name, false);
    }

    /** One that only the kernel could name. */
    public static RecordedThread ofKernel(long osId, @Nullable String osName) {
        return new RecordedThread(new OsId(osId), osName, false);
    }

    public String name() {
        if (name == null || name.isEmpty()) {
            return "#" + (identity instanceof OsId os ? os.id : javaId());
        }
        return name;
    }

    /** Its name, with a star for the number that tells it from the other threads of its pool. */
    public String poolName() {
        return name().replaceFirst("\\d+$", "*");
    }

    /** The name without its digits, which the threads of a pool have in common. */
    public String pool() {
        return DIGITS.matcher(name()).replaceAll("");
    }

    /** 0 for the JVM's internal threads. */
    public long javaId() {
        return identity instanceof Long id ? id : 0;
    }

    public boolean isVirtual() {
        return virtual;
    }

    public boolean belongsToAgent() {
        return isAgentThread(name);
    }

    public static boolean isAgentThread(@Nullable String threadName) {
        return threadName != null && threadName.startsWith("bpfjfr-");
    }

    @Override
    public boolean equals(@Nullable Object other) {
        return other instanceof RecordedThread thread && hash == thread.hash && identity.equals(thread.identity);
    }

    @Override
    public int hashCode() {
        return hash;
    }

    @Override
    public String toString() {
        return name();
    }
}
