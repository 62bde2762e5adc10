package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.jvm.threads.OwnTotals;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.agent.jvm.threads.TimedThread;
import dev.bpfjfr.agent.jvm.threads.TimedThreads;
import dev.bpfjfr.agent.jvm.threads.Times;
import dev.bpfjfr.linux.process.CurrentThread;
import dev.bpfjfr.protocol.catalog.CauseId;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.catalog.WaitTotal;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.Arrays;
import java.util.List;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** Runs on the application's threads, at the start and the end of each instrumented call. */
final class CallHook extends BpfjfrCalls {
    /** Stands for the frame of a call that is not recorded. */
    private static final Object IGNORED = new Object();

    private static final ThreadLocal<@Nullable ThreadCalls> THREAD_CALLS = new ThreadLocal<>();
    private final ThreadStateSources threadStates;
    private final Supplier<@Nullable TimedThreads> timedThreads;
    private volatile @Nullable TimedMethod[] timedMethods = new TimedMethod[0];

    private CallHook(ThreadStateSources threadStates, Supplier<@Nullable TimedThreads> timedThreads) {
        this.timedThreads = timedThreads;
        this.threadStates = threadStates;
        // A StackOverflowError inside a ByteBuffer access makes the JVM load this class. With no stack left to run a
        // transformer, it would print a warning, so the class is loaded now.
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$ScopedAccessError");
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$Scope$ScopedAccessError");
    }

    static CallHook install(ThreadStateSources threadStates, Supplier<@Nullable TimedThreads> timedThreads) {
        CallHook installed = new CallHook(threadStates, timedThreads);
        BpfjfrCalls.hook = installed;
        return installed;
    }

    private static void loadIfPresent(String name) {
        Class.forName(Object.class.getModule(), name);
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
        if (threadStates.mayCallNatively()) {
            CurrentThread.cpuTime();
        }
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
        if (TimedThreads.isVirtual(Thread.currentThread())) {
            return enterOnVirtualThread();
        }
        ThreadCalls calls = threadCalls();
        TimedMethod timed = timedMethods[number];
        if (calls.busy || timed == null) {
            return IGNORED;
        }
        calls.busy = true;
        try {
            calls.totals.findReaderIfDue();
            ThreadCalls.Frame frame = calls.push();
            frame.counters = timed.counters() == null ? null : timed.counters().read();
            calls.totals.readStart(frame);
            if (frame.isOutermost()) {
                calls.totals.setWorking(true);
            }
            return frame;
        } finally {
            calls.busy = false;
        }
    }

    /** A virtual thread shares its carrier's totals with others, so it has figures only if its mounts are hooked. */
    private @Nullable Object enterOnVirtualThread() {
        TimedThread thread = virtualThread();
        if (thread == null || thread.busy) {
            return thread == null ? null : IGNORED;
        }
        thread.busy = true;
        try {
            return thread.open(null);
        } finally {
            thread.busy = false;
        }
    }

    private @Nullable TimedThread virtualThread() {
        TimedThreads threads = timedThreads.get();
        return threads == null ? null : threads.findCurrent();
    }

    /** Returns false if the span is open no more, as after detaching. */
    private boolean closeOnVirtualThread(Span span) {
        TimedThread thread = virtualThread();
        if (thread == null || thread.find(span) == null) {
            return false;
        }
        thread.busy = true;
        try {
            thread.close(span);
            return true;
        } finally {
            thread.busy = false;
        }
    }

    @Override
    public @Nullable BpfjfrCallEvent leave(int number, String method, @Nullable Object entered, long start) {
        try {
            return eventOf(number, method, entered, start);
        } finally {
            if (entered instanceof ThreadCalls.Frame frame && frame.isOutermost()) {
                frame.calls.totals.setWorking(false);
            }
        }
    }

    private @Nullable BpfjfrCallEvent eventOf(int number, String method, @Nullable Object entered, long start) {
        TimedMethod timed = timedMethods[number];
        ThreadCalls.Frame frame = entered instanceof ThreadCalls.Frame known ? known : null;
        Span span = entered instanceof Span opened ? opened : null;
        if (frame != null) {
            frame.calls.pop(frame);
        } else if (span == null ? start == 0 : !closeOnVirtualThread(span)) {
            return null;
        }
        long began = frame != null ? frame.time : span != null ? span.start : start;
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
            if (timed.type().isEnabled()) {
                event = frame != null
                        ? describe(timed, method, calls, frame)
                        : describe(timed, method, calls, span, began);
            }
            return event;
        } finally {
            calls.busy = event != null;
        }
    }

    private static @Nullable BpfjfrCallEvent describe(
            TimedMethod timed, String method, ThreadCalls calls, @Nullable Span span, long began) {
        // Read first: what follows may call an instrumented method, which reuses the span.
        long duration = (span == null ? System.nanoTime() : span.end) - began;
        RecordWriter record = recordOf(timed, method, span);
        return calls.factory(timed.type()).make(began, duration, null, record.finish());
    }

    private static RecordWriter recordOf(TimedMethod timed, String method, @Nullable Span span) {
        Times times = span == null ? null : span.times();
        List<WaitTotal> waits = span == null ? null : span.waits();
        boolean isEstimated = times != null && span != null && span.isEstimated();
        RecordWriter record = new RecordWriter(timed.layout())
                .set(KernelEvents.METHOD, method)
                .set(KernelEvents.WAITS, waits == null ? null : WaitTotal.toJson(waits))
                .set(CommonFields.ESTIMATED, isEstimated);
        if (times != null) {
            times.writeTo(record);
        }
        return record;
    }

    private static @Nullable BpfjfrCallEvent describe(
            TimedMethod timed, String method, ThreadCalls calls, ThreadCalls.Frame frame) {
        long began = frame.time;
        OwnTotals.Reading end = calls.readEnd();
        long[][] before = frame.counters;
        long[][] after = before == null || timed.counters() == null
                ? null
                : timed.counters().read();
        long duration = end.time - began;
        RecordWriter record = recordOf(timed, method, calls.span.between(frame, end));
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
