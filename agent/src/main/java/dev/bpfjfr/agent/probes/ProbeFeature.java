package dev.bpfjfr.agent.probes;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.options.ProbeOptions;
import dev.bpfjfr.agent.options.ProbeSpec;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.process.Tracee;
import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;

/** Starts one {@code probe=}. A pattern's matches that the kernel refuses are left out, with one message for all. */
public final class ProbeFeature {
    private interface Loader {
        Target load(int index) throws BpfException;
    }

    private final ProbeOptions wanted;
    private final Options options;
    private final Context context;
    private final List<BpfException> refusals = new ArrayList<>();

    private ProbeFeature(ProbeOptions wanted, Options options, Context context) {
        this.wanted = wanted;
        this.options = options;
        this.context = context;
    }

    public static Feature feature(ProbeOptions wanted, Options options) {
        return new Feature("probe=" + wanted.spec(), true, context -> {
            try {
                return new ProbeFeature(wanted, options, context).start();
            } catch (BpfException e) {
                throw e.whileTrying("record " + wanted.spec());
            }
        });
    }

    private Source start() throws BpfException {
        if (wanted.spec() instanceof ProbeSpec.Call call) {
            List<String> matches = call.kind().expand(call.target());
            ProbeObjects objects = objects(matches.size());
            CallLoader loader = new CallLoader(call.kind(), wanted, options, objects, context);
            Map<Integer, Target> targets = load(matches.size(), index -> loader.load(matches.get(index), index));
            return attach(targets, objects, loader.support());
        }
        List<Probe> matches = ((ProbeSpec.Point) wanted.spec()).probe().expand();
        ProbeObjects objects = objects(matches.size());
        return attach(
                load(matches.size(), index -> PointLoader.load(matches.get(index), index, objects, context)),
                objects,
                owner -> {});
    }

    private ProbeObjects objects(int targets) throws BpfException {
        context.claimProbes(targets);
        return new ProbeObjects(wanted, options, targets, context.jvmHostPid(), context.resources());
    }

    private Map<Integer, Target> load(int count, Loader loader) throws BpfException {
        Map<Integer, Target> targets = new TreeMap<>();
        for (int index = 0; index < count; index++) {
            try {
                targets.put(index, context.resources().own(loader.load(index)));
            } catch (BpfException e) {
                refusals.add(e);
            }
        }
        requireAny(targets);
        return targets;
    }

    private Source attach(Map<Integer, Target> targets, ProbeObjects objects, ProbeSource.Support support)
            throws BpfException {
        int pid = wanted.wholeHost() ? PerfEvent.ANY_PROCESS : Tracee.pid();
        for (Iterator<Target> remaining = targets.values().iterator(); remaining.hasNext(); ) {
            try {
                remaining.next().attach(pid);
            } catch (BpfException e) {
                refusals.add(e);
                remaining.remove();
            }
        }
        requireAny(targets);
        if (!refusals.isEmpty()) {
            context.degrade(wanted.spec() + " leaves out " + refusals.size() + " of its matches. The first: "
                    + refusals.get(0).getMessage());
        }
        return new ProbeSource(wanted.spec(), targets, objects, support, pid, context);
    }

    private void requireAny(Map<Integer, Target> targets) throws BpfException {
        if (targets.isEmpty()) {
            throw refusals.get(0);
        }
    }
}
