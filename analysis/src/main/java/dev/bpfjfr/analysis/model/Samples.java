package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.event.RecordedThread;
import dev.bpfjfr.analysis.interval.Interval;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Supplier;

/** JFR's samples of threads' stacks, and the stacks of virtual threads that are parked or pinned. */
public final class Samples implements EventSink {
    public static final String EXECUTION = "jdk.ExecutionSample";

    public record Sample(long start, Supplier<String> deferredStack) implements Interval {
        /** It may be empty. */
        public String stack() {
            return deferredStack.get();
        }

        @Override
        public long end() {
            return start + 1;
        }
    }

    private final ByThread<Sample> inJava = new ByThread<>();
    private final ByThread<Sample> inNative = new ByThread<>();

    Samples() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (!type.equals(EXECUTION)
                && !type.equals("jdk.NativeMethodSample")
                && !type.equals("jdk.VirtualThreadPinned")) {
            return IGNORE;
        }
        ByThread<Sample> samples = type.equals(EXECUTION) ? inJava : inNative;
        return event -> {
            RecordedThread thread = event.thread();
            // Samples in Java code have thousands of different stacks. Those in native methods have few, which are all
            // needed.
            String inFull = type.equals(EXECUTION) ? null : event.stack();
            Supplier<String> stack =
                    type.equals(EXECUTION) ? event.deferredStack() : inFull == null ? null : () -> inFull;
            if (thread != null && stack != null && !thread.belongsToAgent()) {
                samples.add(thread, new Sample(event.start() + event.duration() / 2, stack));
            }
        };
    }

    /** Before any is searched for. */
    void addInNative(RecordedThread thread, Sample sample) {
        inNative.add(thread, sample);
    }

    public List<Sample> inJava(RecordedThread thread, Interval during) {
        return inJava.during(thread, during);
    }

    /** A thread in a native method may be running, or asleep in a system call. */
    public List<Sample> inNative(RecordedThread thread, Interval during) {
        return inNative.during(thread, during);
    }

    /** In no particular order. */
    public Map<RecordedThread, List<Sample>> inNative() {
        return inNative.all();
    }
}
