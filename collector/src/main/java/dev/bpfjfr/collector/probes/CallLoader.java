package dev.bpfjfr.collector.probes;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PerCpu;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.probe.CallKind;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.layout.Layout;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Loads the programs for a probe that times calls, and keeps its counters. */
final class CallLoader {
    private final CallKind kind;
    private final ProbeSettings wanted;
    private final CounterNames counterNames;
    private final List<Counter> counters = new ArrayList<>();
    private final ProbeObjects objects;
    private final FeatureContext context;
    private boolean readsTimes = true;
    private boolean loadedAny;

    CallLoader(
            CallKind kind,
            ProbeSettings wanted,
            CounterNames counterNames,
            ProbeObjects objects,
            FeatureContext context)
            throws BpfException {
        this.kind = kind;
        this.wanted = wanted;
        this.counterNames = counterNames;
        this.objects = objects;
        this.context = context;
        for (CounterSpec counter : wanted.counters()) {
            counters.add(new Counter(counterNames.resolve(counter)));
        }
    }

    Target load(String target, int index) throws BpfException {
        Layout layout = counterNames.addFieldsTo(ProbeEvents.call(kind.kind() + ":" + target));
        Map<BpfProgram, Probe> programs;
        try {
            programs = loadPrograms(target, index);
        } catch (BpfException e) {
            if (counters.isEmpty() || loadedAny || !readsTimes) {
                throw e;
            }
            // Some kernels refuse bpf_perf_event_read_value to some programs, and only loading one tells.
            readsTimes = false;
            programs = loadPrograms(target, index);
        }
        loadedAny = true;
        return new Target(context.output(ProbeLayouts.call(layout, objects.types())), 0, programs);
    }

    private Map<BpfProgram, Probe> loadPrograms(String target, int index) throws BpfException {
        Probe entry = kind.entry(target);
        Probe exit = kind.exit(target);
        Map<String, Probe> probes = new LinkedHashMap<>();
        probes.put(ProbeObjects.programName("bpfjfr_leave_", exit), exit);
        probes.put(ProbeObjects.programName("bpfjfr_enter_", entry), entry);
        Signature signature = new Signature(
                entry.provider().signature(entry.target()).arguments(),
                exit.provider().signature(exit.target()).result());
        return objects.loadTarget("call", index, probes, signature, (object, globals) -> {
            globals.set("threshold_ns", wanted.threshold().toNanos())
                    .set("field_count", counterNames.all().size());
            if (!counters.isEmpty()) {
                globals.set(
                        "field_of_counter",
                        wanted.counters().stream()
                                .map(counterNames.all()::indexOf)
                                .toList()
                                .toString());
                describeCounters(globals);
            }
        });
    }

    private void describeCounters(Globals globals) throws BpfException {
        globals.set("counter_count", counters.size()).set("reads_times", readsTimes ? 1 : 0);
    }

    /** Once the targets are loaded: what they need beside their own probes, which is nothing without counters. */
    ProbeSource.Support support() throws BpfException {
        if (counters.isEmpty()) {
            return owner -> {};
        }
        BpfProgram switches = objects.load("switches", (object, globals) -> describeCounters(globals))
                .program("bpfjfr_switch");
        return owner -> {
            PerCpu.open(cpu -> true, this::openCounters, owner);
            BuiltIn.attach(switches, context.tracee(), owner);
        };
    }

    private void openCounters(int cpu, Resources owner) throws BpfException {
        MapAccess slots = objects.map("counters").entries();
        for (int i = 0; i < counters.size(); i++) {
            Counter counter = counters.get(i);
            PerfEvent event = owner.own(readsTimes ? counter.openOnCpu(cpu) : counter.openPinnedOnCpu(cpu));
            byte[] slot = MapAccess.u32(cpu * ProbeSettings.MAX_COUNTERS + i);
            slots.update(slot, MapAccess.u32(event.fd()));
            // The map would keep the counter running.
            owner.own(() -> slots.delete(slot));
        }
        // A total that began with the CPU's earlier counters means nothing against the new ones.
        MapAccess totals = objects.map("threads").entries();
        for (int left = objects.map("threads").maxEntries(); left > 0; left--) {
            byte[] thread = totals.nextKey(null);
            if (thread == null) {
                break;
            }
            totals.delete(thread);
        }
    }
}
