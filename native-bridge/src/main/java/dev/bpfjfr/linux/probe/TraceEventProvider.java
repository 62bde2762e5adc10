package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.PerfAttr;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.process.Tracee;

/** The attach path of probes that the kernel offers as trace events: open the event, set the program, enable. */
abstract class TraceEventProvider implements Provider {
    /** Builds the event's attributes. Native memory that they point to must be owned by {@code scratch}. */
    abstract PerfAttr event(String target, Tracee tracee, Resources scratch) throws BpfException;

    /** Whether the event can be confined to one process. */
    boolean isPerProcess() {
        return false;
    }

    /** A more specific error for an event that did not open, or {@code failure} if there is none. */
    BpfException explain(String target, BpfException failure) throws BpfException {
        return failure;
    }

    @Override
    public final void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException {
        PerfEvent event;
        try (Resources scratch = new Resources()) {
            PerfAttr attr = event(target, scope.tracee(), scratch).with(PerfAttr.Flag.DISABLED);
            // The kernel attaches the program to the trace event, so a perf event on one CPU covers all CPUs.
            int process = isPerProcess() ? scope.pid() : PerfEvent.ANY_PROCESS;
            int cpu = process == PerfEvent.ANY_PROCESS ? Cpus.online().get(0) : PerfEvent.ANY_CPU;
            try {
                event = owner.own(PerfEvent.open(attr, process, cpu, "Choose another probe."));
            } catch (BpfException e) {
                throw explain(target, e);
            }
        }
        if (context() == Context.TRACEPOINT_RECORD) {
            // The perf event stays disabled. Enabling it would only add the cost of a count that nobody reads.
            event.setProgram(program.fd());
        } else {
            event.attachAndEnable(program.fd());
        }
    }
}
