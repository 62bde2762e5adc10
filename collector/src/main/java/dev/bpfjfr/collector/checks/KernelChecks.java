package dev.bpfjfr.collector.checks;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.KernelBtf;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.sys.Libbpf;
import java.util.ArrayList;
import java.util.List;

/** Tries each kind of probe and counter once, with a program that does nothing. */
public final class KernelChecks {
    private static final List<String> PROBE_KINDS =
            List.of("tracepoint", "raw_tp", "tp_btf", "kprobe", "kretprobe", "ksyscall", "fentry", "uprobe");

    private interface Check {
        void run(Resources owner) throws BpfException;
    }

    private KernelChecks() {}

    public static List<Feature> all() {
        List<Feature> checks = new ArrayList<>();
        checks.add(feature("libbpf", owner -> Libbpf.load()));
        checks.add(feature("kernel-btf", owner -> KernelBtf.read()));
        for (String kind : PROBE_KINDS) {
            checks.add(feature(kind, owner -> tryProbe(kind)));
        }

        checks.add(feature("software-counters", owner -> openCounter("cpu-clock", owner)));
        checks.add(feature("hardware-counters", owner -> openCounter("cycles", owner)));
        return checks;
    }

    public static void tryProbe(String kind) throws BpfException {
        try (Resources owner = new Resources()) {
            BpfObject object = owner.own(BuiltIn.open("checks"));
            object.keepOnly(List.of("check_" + kind));
            object.load();
            BpfProgram program = object.program("check_" + kind);
            Providers.ofSection(program).attach(program, new Scope(Tracee.self(), false), owner);
        }
    }

    private static void openCounter(String name, Resources owner) throws BpfException {
        owner.own(new Counter(CounterSpec.parse(name)).openOnCpu(Cpus.online().get(0)));
    }

    private static Feature feature(String name, Check check) {
        return new Feature(name, false, context -> {
            try (Resources owner = new Resources()) {
                check.run(owner);
            } catch (BpfException e) {
                throw e.whileTrying("use " + name);
            }
            return Source.NONE;
        });
    }
}
