package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.Arrays;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Runs on the application's threads, at the start and the end of each instrumented call. */
final class CallHook extends BpfjfrCalls {
    /** Stands for the frame of a call that is not recorded. */
    private static final Object IGNORED = new Object();

    private static final @Nullable Class<?> VIRTUAL_THREAD = loadIfPresent("java.lang.VirtualThread");

    private static final ThreadLocal<@Nullable ThreadCalls> THREAD_CALLS = new ThreadLocal<>();
    private final ThreadStateSources threadStates;
    private volatile @Nullable TimedMethod[] timedMethods = new TimedMethod[0];

    private CallHook(ThreadStateSources threadStates) {
        this.threadStates = threadStates;
        // A StackOverflowError inside a ByteBuffer access makes the JVM load this class. With no stack left to run a
        // transformer, it would print a warning, so the class is loaded now.
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$ScopedAccessError");
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$Scope$ScopedAccessError");
    }

    static CallHook install(ThreadStateSources threadStates) {
        CallHook installed = new CallHook(threadStates);
        BpfjfrCalls.hook = installed;
        return installed;
    }

    private static @Nullable Class<?> loadIfPresent(String name) {
        try {
            return Class.forName(name, false, null);
        } catch (ClassNotFoundException e) {
            return null;
        }
    }

    /** Returns the number by which instrumented code names the method. */
    synchronized int add(TimedMethod timed) {
        @Nullable TimedMethod[] more = Arrays.copyOf(timedMethods, timedMethods.length + 1);
        more[timedMethods.length] = timed;
        timedMethods = more;
        return more.length - 1;
    }

    /**
     * Runs the hook once, and drops the event. If an application thread had to load the hook's classes, the class loader
     * could call an instrumented method before the hook can tell that it has been re-entered.
     */
    void warmUp(TimedMethod timed) {
        int number = add(new TimedMethod(0, timed.type(), timed.layout(), timed.counters(), timed.counterFields()));
        ThreadCalls calls = threadCalls();
        boolean busy = calls.busy;
        CurrentThread.cpuTime();
        WaitTotal.toJson(List.of(new WaitTotal(WaitKind.other(CauseId.UNKNOWN, false), 0, 0)));
        committed();
        leave(number, "", enter(number), 0);
        committed();
        leave(number, "", null, System.nanoTime());
        calls.busy = busy;
        remove(number);
    }

    /** Calls that are under way keep the instrumented code, so the number is never used again. */
    synchronized void remove(int number) {
        @Nullable TimedMethod[] fewer = timedMethods.clone();
        fewer[number] = null;
        timedMethods = fewer;
    }

    private ThreadCalls threadCalls() {
        ThreadCalls calls = THREAD_CALLS.get();
        if (calls == null) {
            calls = new ThreadCalls(threadStates);
            calls.busy = Thread.currentThread().getName().startsWith("bpfjfr-");
            THREAD_CALLS.set(calls);
        }
        return calls;
    }

    @Override
    public @Nullable Object enter(int number) {
        // A virtual thread shares its carrier's totals with others, and can change carriers unseen.
        if (Thread.currentThread().getClass() == VIRTUAL_THREAD) {
            return null;
        }
        ThreadCalls calls = threadCalls();
        TimedMethod timed = timedMethods[number];
        if (calls.busy || timed == null) {
            return IGNORED;
        }
        calls.busy = true;
        try {
            calls.findReaderIfDue();
            ThreadCalls.Frame frame = calls.push();
            frame.counters = timed.counters() == null ? null : timed.counters().read();
            return calls.readStart(frame);
        } finally {
            calls.busy = false;
        }
    }

    @Override
    public @Nullable BpfjfrCallEvent leave(int number, String method, @Nullable Object entered, long start) {
        TimedMethod timed = timedMethods[number];
        ThreadCalls.Frame frame = entered instanceof ThreadCalls.Frame known ? known : null;
        if (frame != null) {
            frame.calls.pop(frame);
        } else if (start == 0) {
            return null;
        }
        long began = frame == null ? start : frame.time;
        if (timed == null || System.nanoTime() - began < timed.threshold()) {
            return null;
        }
        ThreadCalls calls = threadCalls();
        if (calls.busy) {
            return null;
        }
        BpfjfrCallEvent event = null;
        calls.busy = true;
        try {
            event = timed.type().isEnabled() ? describe(timed, method, calls, frame, began) : null;
            return event;
        } finally {
            calls.busy = event != null;
        }
    }

    private static @Nullable BpfjfrCallEvent describe(
            TimedMethod timed, String method, ThreadCalls calls, ThreadCalls.@Nullable Frame frame, long began) {
        if (frame == null) {
            long duration = System.nanoTime() - began;
            return calls.factory(timed.type())
                    .make(
                            began,
                            duration,
                            null,
                            new RecordWriter(timed.layout())
                                    .set(KernelEvents.METHOD, method)
                                    .finish());
        }
        ThreadCalls.Frame end = calls.readEnd();
        long[][] before = frame.counters;
        long[][] after = before == null || timed.counters() == null
                ? null
                : timed.counters().read();
        long duration = end.time - began;
        RecordWriter record = new RecordWriter(timed.layout()).set(KernelEvents.METHOD, method);
        if (frame.isComparableTo(end)) {
            // After a missed hook, the kernel's own figures can move time from before the call between the two totals.
            long moreQueued = end.runQueueNanos - frame.runQueueNanos;
            long offCpu = Math.max(0, Math.min(duration, moreQueued + end.sleepNanos - frame.sleepNanos));
            long queued = Math.max(0, Math.min(offCpu, moreQueued));
            record.set(KernelEvents.ON_CPU_TIME, duration - offCpu)
                    .set(KernelEvents.RUN_QUEUE_TIME, queued)
                    .set(KernelEvents.BLOCKED_TIME, offCpu - queued);
            if (frame.waits != null && end.waits != null) {
                record.set(KernelEvents.WAITS, WaitTotal.toJson(end.waits.since(frame.waits)));
            }
        }
        for (int i = 0; before != null && after != null && i < after.length; i++) {
            record.set(timed.counterFields().get(i), ThreadCounters.change(before[i], after[i]));
        }
        return calls.factory(timed.type()).make(began, duration, calls.identity(), record.finish());
    }

    @Override
    public void committed() {
        threadCalls().busy = false;
    }
}
