package dev.bpfjfr.agent.jvm.methods;

import dev.bpfjfr.agent.jvm.threads.OwnTotals;
import dev.bpfjfr.agent.jvm.threads.Span;
import dev.bpfjfr.agent.jvm.threads.ThreadStateSources;
import dev.bpfjfr.jfr.DirectType;
import dev.bpfjfr.protocol.layout.OsThread;
import org.jspecify.annotations.Nullable;

/** One thread's open calls. Frames are kept for reuse, so that a call allocates nothing. */
final class ThreadCalls {
    /** The thread's totals as a call began. */
    static final class Frame extends OwnTotals.Reading {
        final ThreadCalls calls;
        final @Nullable Frame outer;

        @Nullable
        Frame inner;

        long @Nullable [][] counters;

        Frame(ThreadCalls calls, @Nullable Frame outer) {
            this.calls = calls;
            this.outer = outer;
        }

        boolean isOutermost() {
            return outer != null && outer.outer == null;
        }
    }

    /** Set while the agent's own code runs, which may well call an instrumented method. */
    boolean busy;

    final OwnTotals totals;

    /** For the call that is being described. */
    final Span span = new Span();

    private final OwnTotals.Reading end = new OwnTotals.Reading();
    private Frame top = new Frame(this, null);
    private @Nullable String javaName;
    private @Nullable OsThread identity;
    private DirectType<BpfjfrCallEvent>.@Nullable Factory factory;
    private @Nullable DirectType<BpfjfrCallEvent> factoryType;

    ThreadCalls(ThreadStateSources sources) {
        totals = new OwnTotals(sources);
    }

    Frame push() {
        Frame frame = top.inner;
        if (frame == null) {
            frame = new Frame(this, top);
            top.inner = frame;
        }
        top = frame;
        return frame;
    }

    /** Also drops any inner frames, whose exit hooks a stack overflow may have kept from running. */
    void pop(Frame frame) {
        top = frame.outer == null ? frame : frame.outer;
    }

    /** The totals now, valid until the next call. */
    OwnTotals.Reading readEnd() {
        totals.readEnd(end);
        return end;
    }

    /** Null while the thread's OS id is not known. */
    @Nullable
    OsThread identity() {
        String name = Thread.currentThread().getName();
        if (totals.tid() != 0 && (identity == null || !name.equals(javaName))) {
            javaName = name;
            identity = new OsThread(totals.tid(), (int) ProcessHandle.current().pid(), totals.name());
        }
        return identity;
    }

    DirectType<BpfjfrCallEvent>.Factory factory(DirectType<BpfjfrCallEvent> type) {
        if (factory == null || !type.equals(factoryType)) {
            factoryType = type;
            factory = type.new Factory();
        }
        return factory;
    }
}
