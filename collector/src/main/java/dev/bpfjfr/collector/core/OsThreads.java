package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.protocol.layout.OsThread;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Identifies the thread behind the id in a record. A repeated question costs no system call and no allocation. */
public final class OsThreads {
    private static final int SLOTS = 1 << 14;

    /** Without the registry a rename or an exit goes unnoticed, so an answer expires after 2^26 ns, about 70 ms. */
    private static final int EXPIRY_SHIFT = 26;

    private record Answer(int key, int version, @Nullable OsThread thread) {}

    private final @Nullable TaskRegistry registry;
    private final boolean sharesNamespace;
    private final @Nullable Answer[] answers = new Answer[SLOTS];

    OsThreads(Tracee tracee, @Nullable TaskRegistry registry) {
        sharesNamespace = tracee.sharesNamespace();
        this.registry = registry;
    }

    /** For an id as BPF programs see it. Null for the idle task, and for a thread outside the JVM's namespace. */
    public @Nullable OsThread byHostTid(int tid) {
        return tid <= 0 ? null : cached(tid);
    }

    /** For an id as perf records give it. */
    public @Nullable OsThread byLocalTid(int tid) {
        return tid <= 0 ? null : cached(PidNamespace.isInitial() ? tid : tid | TaskRegistry.LOCAL_ID);
    }

    int jvmHostPid() throws BpfException {
        if (registry == null || registry.jvmHostPid() == 0) {
            throw new BpfException(
                    "find the JVM's pid on the host",
                    "it runs in a PID namespace, and the thread-names feature is off",
                    "Remedy that, or run the container in the host's PID namespace.");
        }
        return registry.jvmHostPid();
    }

    private @Nullable OsThread cached(int key) {
        int version = registry != null ? registry.version(key) : (int) (System.nanoTime() >> EXPIRY_SHIFT);
        Answer answer = answers[key & (SLOTS - 1)];
        if (answer == null || answer.key != key || answer.version != version) {
            answer = new Answer(key, version, find(key));
            answers[key & (SLOTS - 1)] = answer;
        }
        return answer.thread;
    }

    private @Nullable OsThread find(int key) {
        OsThread known = registry == null ? null : registry.find(key);
        boolean isLocal = PidNamespace.isInitial() || (key & TaskRegistry.LOCAL_ID) != 0;
        if (known != null || !isLocal || !sharesNamespace) {
            return known;
        }
        int tid = key & ~TaskRegistry.LOCAL_ID;
        return new OsThread(
                tid,
                Objects.requireNonNullElse(PidNamespace.processOf(tid), OsThread.UNKNOWN),
                PidNamespace.nameOf(tid));
    }
}
