package dev.bpfjfr.collector.probes;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Scope;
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

    private final ProbeSettings wanted;
    private final CounterNames counterNames;
    private final int probeCount;
    private final FeatureContext context;
    private final List<BpfException> refusals = new ArrayList<>();

    private ProbeFeature(ProbeSettings wanted, CounterNames counterNames, int probeCount, FeatureContext context) {
        this.wanted = wanted;
        this.counterNames = counterNames;
        this.probeCount = probeCount;
        this.context = context;
    }

    /** @param probeCount how many {@code probe=} options there are, to share the memory for rings among them */
    public static Feature feature(ProbeSettings wanted, CounterNames counterNames, int probeCount) {
        return new Feature("probe=" + wanted.spec(), true, context -> {
            try {
                return new ProbeFeature(wanted, counterNames, probeCount, context).start();
            } catch (BpfException e) {
                throw e.whileTrying("record " + wanted.spec());
            }
        });
    }

    private Source start() throws BpfException {
        if (wanted.spec() instanceof ProbeSpec.Call call) {
            List<String> matches = call.kind().expand(call.target(), context.tracee());
            ProbeObjects objects = objects(matches.size());
            CallLoader loader = new CallLoader(call.kind(), wanted, counterNames, objects, context);
            Map<Integer, Target> targets = load(matches.size(), index -> loader.load(matches.get(index), index));
            return attach(targets, objects, loader.support());
        }
        List<Probe> matches = ((ProbeSpec.Point) wanted.spec()).probe().expand(context.tracee());
        ProbeObjects objects = objects(matches.size());
        return attach(
                load(matches.size(), index -> PointLoader.load(matches.get(index), index, objects, context)),
                objects,
                owner -> {});
    }

    private ProbeObjects objects(int targets) throws BpfException {
        context.claimProbes(targets);
        return new ProbeObjects(wanted, probeCount, targets, context);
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
        Scope scope = new Scope(context.tracee(), wanted.wholeHost());
        for (Iterator<Target> remaining = targets.values().iterator(); remaining.hasNext(); ) {
            try {
                remaining.next().attach(scope);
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
        return new ProbeSource(wanted.spec(), targets, objects, support, scope, context);
    }

    private void requireAny(Map<Integer, Target> targets) throws BpfException {
        if (targets.isEmpty()) {
            throw refusals.get(0);
        }
    }
}
