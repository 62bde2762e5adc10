package dev.bpfjfr.jfr.hotspot;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.jfr.hotspot.unwind.Refusal;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/**
 * Attributes relayed events to the thread that caused them, as far as this JVM allows. Each JDK internal that this
 * relies on is checked at start-up. If a check fails, events name no thread rather than a wrong one.
 */
public final class Attribution {
    private interface Step {
        void run() throws ReflectiveOperationException, InterruptedException;
    }

    private final List<String> problems = new ArrayList<>();
    private final Map<Long, Thread> threadsById = new HashMap<>();
    private final boolean writingAotCache;
    private @Nullable RelayThreads relays;
    private @Nullable JavaThreads threads;
    private @Nullable ThreadTable table;
    private @Nullable LiveThreads liveThreads;

    /** @param mayCallNatively if not, events are attributed only to threads that the caller has in hand */
    public Attribution(JdkAccess jdk, boolean mayCallNatively) {
        writingAotCache = jdk.isWritingAotCache();
        attempt("eventThread is the relaying thread, so read javaThread instead", () -> relays = new RelayThreads(jdk));
        attempt("events name no Java thread, so read osThreadId instead", () -> {
            JavaThreads javaThreads = new JavaThreads(jdk);
            threads = javaThreads;
            if (!mayCallNatively) {
                return;
            }
            LiveThreads live = new LiveThreads(javaThreads);
            liveThreads = live;
            table = tableWithoutExits(javaThreads, live);
            if (!writingAotCache) {
                attempt("a thread's last events may name no thread", () -> {
                    ThreadExits exits = new ThreadExits(javaThreads);
                    exits.install(jdk);
                    table = new ThreadTable(live::jfrId, exits::poll, System::nanoTime);
                });
            }
        });
    }

    /**
     * A thread that attaches later, as {@code DestroyJavaVM} does, may follow a Java thread that ended unnoticed. It is
     * never named, or it would get that one's last events. JFR's ids ascend, so the current thread's marks the limit.
     */
    private static ThreadTable tableWithoutExits(JavaThreads threads, LiveThreads live) {
        long lastEarlierId = threads.jfrId(Thread.currentThread());
        return ThreadTable.withoutExits(
                tid -> {
                    long id = live.jfrId(tid);
                    return id <= lastEarlierId || live.wasStartedByJvm(tid) ? id : 0;
                },
                System::nanoTime);
    }

    /** Whether {@code Thread.exit()} was left alone on purpose. See {@link JdkAccess#isWritingAotCache}. */
    public boolean isWritingAotCache() {
        return writingAotCache;
    }

    private void attempt(String consequence, Step step) {
        try {
            step.run();
        } catch (ReflectiveOperationException | InterruptedException | RuntimeException | LinkageError e) {
            problems.add(consequence + " (" + Objects.toString(e.getMessage(), e.toString()) + ")");
        }
    }

    /** What does not work, and why; empty if all does. */
    public List<String> problems() {
        return List.copyOf(problems);
    }

    /** @throws UnsupportedOperationException with the reason, if this JVM's stacks cannot be taken */
    public ThreadStacks stacks(JdkAccess jdk) {
        if (threads == null || liveThreads == null) {
            throw new UnsupportedOperationException("the JVM's threads cannot be identified");
        }
        return new ThreadStacks(jdk, threads, liveThreads);
    }

    /**
     * @param reference what the unwinder is checked against
     * @param clock that of the copies
     * @throws Refusal with the reason, if copies of this JVM's stacks cannot be unwound
     */
    public CopiedStacks copiedStacks(JdkAccess jdk, ThreadStacks reference, LongSupplier clock) throws Refusal {
        return new CopiedStacks(jdk, requireNonNull(threads), requireNonNull(liveThreads), reference, clock);
    }

    /** If false, {@link #attributeTo} must not be called. */
    public boolean setsEventThread() {
        return relays != null;
    }

    /** Creates a thread on which {@link #attributeTo} works. */
    public Thread newThread(Runnable task, String name) {
        return relays != null ? relays.newThread(task, name) : new Thread(task, name);
    }

    /** The JFR id of the thread that had {@code tid} between two values of {@link System#nanoTime()}, or 0. */
    public long jfrId(int tid, long earliest, long latest) {
        return table == null ? 0 : table.jfrId(tid, earliest, latest);
    }

    /** Asking also puts a virtual thread in the recording's table of threads. 0 if it is not known. Any thread may ask. */
    public long jfrId(Thread thread) {
        return threads == null ? 0 : threads.jfrId(thread);
    }

    /** Like {@link #jfrId}, for an event that lasted from one time to the other. 0 if it spans two Java threads. */
    public long jfrIdThroughout(int tid, long start, long end) {
        return table == null ? 0 : table.jfrIdThroughout(tid, start, end);
    }

    /** Sets the {@code eventThread} of the events that the current thread commits from now on. Id 0 means no thread. */
    public void attributeTo(long jfrId) {
        RelayThreads.attributeTo(jfrId);
    }

    public void attributeToSelf() {
        RelayThreads.attributeTo(RelayThreads.SELF);
    }

    /** The running Java thread with this id, for JVMs on which {@code eventThread} cannot be set. */
    public @Nullable Thread javaThread(long id) {
        if (id == 0 || threads == null) {
            return null;
        }
        if (!threadsById.containsKey(id)) {
            threadsById.clear();
            for (Thread thread : JavaThreads.all()) {
                threadsById.put(threads.jfrId(thread), thread);
            }
            threadsById.putIfAbsent(id, null);
        }
        return threadsById.get(id);
    }
}
