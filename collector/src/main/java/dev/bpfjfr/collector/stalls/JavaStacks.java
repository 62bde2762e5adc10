package dev.bpfjfr.collector.stalls;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.ctypes.CMember;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.stacks.Rate;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.catalog.CommonFields;
import dev.bpfjfr.protocol.catalog.StallCause.Fields;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import dev.bpfjfr.protocol.catalog.WaitKind;
import dev.bpfjfr.protocol.layout.OsThread;
import dev.bpfjfr.protocol.layout.RecordWriter;
import dev.bpfjfr.protocol.messages.Throttle;
import dev.bpfjfr.protocol.stacks.StackLayout;
import dev.bpfjfr.protocol.waits.WaitTable;
import java.nio.ByteBuffer;

/** The Java side of {@code java_stacks.h}: the copies for stalls, and the events that exist for their stacks. */
final class JavaStacks {
    static final int RING_BYTES = 4 << 20;

    /** For each class of length. The throttle usually allows fewer. */
    private static final Rate STALLS = new Rate(400, 1000);

    /** Each of these events can take several kilobytes of the recording. */
    private static final Rate SAMPLES = new Rate(2, 10);

    private static final Rate SAMPLES_OF_TARGET = new Rate(1, 4);
    private static final Rate NESTED_WAKEUPS = new Rate(3, 20);
    private static final Rate OUTERMOST_WAKEUPS = new Rate(0.5, 10);
    private static final Rate READER_WAKEUPS = new Rate(10, 1);

    /** How much larger the rates are without a throttle. */
    private static final double MAX_SCALE = 25;

    private final StallPrograms programs;
    private final WaitTable waits;
    private final FeatureContext context;
    private final double scale;
    private final StackRing ring;
    private final Output samples;
    private final Output wakeups;
    private final CMember shared;
    private final CMember stallStack;
    private final CMember wait;

    JavaStacks(StallPrograms programs, WaitTable waits, Throttle throttle, FeatureContext context) throws BpfException {
        this.programs = programs;
        this.waits = waits;
        this.context = context;
        scale = throttle.perSecond() == Throttle.UNLIMITED ? MAX_SCALE : Math.min(MAX_SCALE, throttle.scale());
        CTypes types = programs.types();
        ring = new StackRing(types, programs.map(StackRing.SETTINGS), programs.map(StackRing.COPIES), null, context);
        samples = context.output(WaitEvents.SAMPLE);
        wakeups = context.output(WaitEvents.WAKEUP);
        shared = types.global(".bss", "shared");
        stallStack = types.struct("stall_header").member("java_stack");
        wait = types.struct("sampled_wait");
    }

    /** @param anyStall whether a recording wants stalls. Older settings that turn those off know no other type here */
    void applySettings(boolean anyStall) throws BpfException {
        ring.settingsChanged();
        StackLayout layout = ring.layout();
        boolean copies = programs.hookResumes(anyStall && layout != null);
        boolean copiesAll = copies && layout != null && layout.coversAllThreads();
        ByteBuffer globals = programs.globals();
        CMember rates = shared.member("rates");
        rates.member("stalls")
                .elements()
                .forEach(rate -> STALLS.times(Math.sqrt(scale)).writeTo(globals, rate));
        rates.member("samples_by_target")
                .elements()
                .forEach(rate -> SAMPLES_OF_TARGET.times(scale).writeTo(globals, rate));
        SAMPLES.times(copies && samples.isEnabled() ? scale : 0).writeTo(globals, rates.member("samples"));
        double wakeupScale = anyStall && wakeups.isEnabled() ? scale : 0;
        NESTED_WAKEUPS.times(wakeupScale).writeTo(globals, rates.member("nested_wakeups"));
        OUTERMOST_WAKEUPS.times(wakeupScale).writeTo(globals, rates.member("outermost_wakeups"));
        READER_WAKEUPS.writeTo(globals, rates.member("reader_wakeups"));
        shared.member("copies_on_resume").write(globals, 0, copies ? 1 : 0);
        shared.member("alerts").write(globals, 0, anyStall && !copiesAll ? 1 : 0);
    }

    void alert(int watchNanos) {
        context.alert(watchNanos, shared.member("copies_on_resume").read(programs.globals(), 0) != 0);
    }

    void drain(boolean flushing) {
        ring.drain(flushing);
    }

    /** Takes a {@code struct stall}. */
    void claimForStall(ByteBuffer data, int base) {
        ring.claim(stallStack.read(data, base));
    }

    /** Takes a {@code struct sampled_wait}. */
    void writeSample(ByteBuffer data, int base) {
        long id = read("java_stack", data, base);
        if (!ring.claim(id)) {
            // The thread runs no Java code.
            return;
        }
        WaitKind kind = waits.kind((int) read("target", data, base));
        RecordWriter record = samples.newRecord()
                .set(Fields.CAUSE, kind.cause().id())
                .set(Fields.TARGET, kind.target())
                .set(Fields.SYSCALL, kind.syscall())
                .set(Fields.DETAIL, kind.detailId())
                .set(Fields.TIMED_OUT, kind.timedOut())
                .set(CommonFields.JAVA_STACK, id);
        long since = read("since_ns", data, base);
        samples.emit(since, read("until_ns", data, base) - since, thread("tid", data, base), record);
    }

    /** Likewise. */
    void writeWakeup(ByteBuffer data, int base) {
        long id = read("java_stack", data, base);
        long time = read("until_ns", data, base);
        ring.claim(id);
        RecordWriter record = wakeups.newRecord()
                .set(WaitEvents.WOKEN_THREAD_ID, read("tid", data, base))
                .set(WaitEvents.WAIT_TIME, time - read("since_ns", data, base))
                .set(CommonFields.JAVA_STACK, id);
        wakeups.emit(time, thread("waker", data, base), record);
    }

    private long read(String member, ByteBuffer data, int base) {
        return wait.member(member).read(data, base);
    }

    private OsThread thread(String member, ByteBuffer data, int base) {
        return new OsThread(
                (int) read(member, data, base),
                context.tracee().localPid(),
                wait.member("thread_name").readText(data, base));
    }
}
