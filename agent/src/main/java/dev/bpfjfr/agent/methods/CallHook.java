package dev.bpfjfr.agent.methods;

import dev.bpfjfr.agent.seam.ThreadSlots;
import dev.bpfjfr.layout.RecordWriter;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Runs on the application's threads, at the start and the end of each instrumented call. */
final class CallHook extends BpfjfrCalls {
    /** Stands for the frame of a call that is not recorded. */
    private static final Object IGNORED = new Object();

    private static final @Nullable Class<?> VIRTUAL_THREAD = loadIfPresent("java.lang.VirtualThread");

    private static final ThreadLocal<@Nullable Caller> CALLERS = new ThreadLocal<>();
    private final ThreadSlots slots;
    private volatile @Nullable Watch[] watches = new Watch[0];

    private CallHook(ThreadSlots slots) {
        this.slots = slots;
        // A stack overflow inside a buffer access loads this. With no stack left for a transformer, the JVM would
        // complain.
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$ScopedAccessError");
        loadIfPresent("jdk.internal.misc.ScopedMemoryAccess$Scope$ScopedAccessError");
    }

    static CallHook install(ThreadSlots slots) {
        CallHook installed = new CallHook(slots);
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

    /** Returns the number by which instrumented code names the watch. */
    synchronized int add(Watch watch) {
        @Nullable Watch[] more = Arrays.copyOf(watches, watches.length + 1);
        more[watches.length] = watch;
        watches = more;
        return more.length - 1;
    }

    /**
     * Runs the hook once, and drops the event. If an application thread had to load the hook's classes, the class loader
     * could call an instrumented method before the hook can tell that it has been re-entered.
     */
    void rehearse(Watch watch) {
        int number = add(new Watch(0, watch.type(), watch.layout(), watch.counters(), watch.counterFields()));
        Caller caller = caller();
        boolean busy = caller.busy;
        committed();
        leave(number, "", enter(number), 0);
        committed();
        leave(number, "", null, System.nanoTime());
        caller.busy = busy;
        remove(number);
    }

    /** Calls that are under way keep the instrumented code, so the number is never used again. */
    synchronized void remove(int number) {
        @Nullable Watch[] fewer = watches.clone();
        fewer[number] = null;
        watches = fewer;
    }

    private Caller caller() {
        Caller caller = CALLERS.get();
        if (caller == null) {
            caller = new Caller(slots);
            caller.busy = Thread.currentThread().getName().startsWith("bpfjfr-");
            CALLERS.set(caller);
        }
        return caller;
    }

    @Override
    public @Nullable Object enter(int number) {
        // A virtual thread shares its carrier's totals with others, and can change carriers unseen.
        if (Thread.currentThread().getClass() == VIRTUAL_THREAD) {
            return null;
        }
        Caller caller = caller();
        Watch watch = watches[number];
        if (caller.busy || watch == null) {
            return IGNORED;
        }
        caller.busy = true;
        try {
            if (!caller.hasSlot()) {
                caller.findSlot();
            }
            Caller.Frame frame = caller.push();
            frame.counters = watch.counters() == null ? null : watch.counters().read();
            return caller.read(frame);
        } finally {
            caller.busy = false;
        }
    }

    @Override
    public @Nullable BpfjfrCallEvent leave(int number, String method, @Nullable Object entered, long start) {
        Watch watch = watches[number];
        Caller.Frame frame = entered instanceof Caller.Frame known ? known : null;
        if (frame != null) {
            frame.caller.pop(frame);
        } else if (start == 0) {
            return null;
        }
        long began = frame == null ? start : frame.time;
        if (watch == null || System.nanoTime() - began < watch.threshold()) {
            return null;
        }
        Caller caller = caller();
        if (caller.busy) {
            return null;
        }
        BpfjfrCallEvent event = null;
        caller.busy = true;
        try {
            event = watch.type().isEnabled() ? describe(watch, method, caller, frame, began) : null;
            return event;
        } finally {
            caller.busy = event != null;
        }
    }

    private static @Nullable BpfjfrCallEvent describe(
            Watch watch, String method, Caller caller, Caller.@Nullable Frame frame, long began) {
        if (frame == null) {
            long duration = System.nanoTime() - began;
            return caller.maker(watch.type())
                    .make(
                            began,
                            duration,
                            null,
                            new RecordWriter(watch.layout())
                                    .set("method", method)
                                    .finish());
        }
        Caller.Frame end = caller.readEnd();
        long[][] before = frame.counters;
        long[][] after = before == null || watch.counters() == null
                ? null
                : watch.counters().read();
        long duration = end.time - began;
        RecordWriter record = new RecordWriter(watch.layout()).set("method", method);
        if (frame.born != 0 && frame.born == end.born) {
            long queued = end.queued - frame.queued;
            long asleep = end.asleep - frame.asleep;
            record.set("onCpuTime", Math.max(0, duration - queued - asleep))
                    .set("runQueueTime", queued)
                    .set("blockedTime", asleep);
        }
        for (int i = 0; before != null && after != null && i < after.length; i++) {
            record.set(watch.counterFields().get(i), ThreadCounters.change(before[i], after[i]));
        }
        return caller.maker(watch.type()).make(began, duration, caller.identity(), record.finish());
    }

    @Override
    public void committed() {
        caller().busy = false;
    }
}
