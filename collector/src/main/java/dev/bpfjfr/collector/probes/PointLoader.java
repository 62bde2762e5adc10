package dev.bpfjfr.collector.probes;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.probe.Provider;
import dev.bpfjfr.linux.probe.TracepointFormat;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Loads the program for a probe that is an instant. */
final class PointLoader {

    private PointLoader() {}

    static Target load(Probe probe, int index, ProbeObjects objects, FeatureContext context) throws BpfException {
        Map<String, Probe> program = Map.of(ProbeObjects.programName("bpfjfr_", probe), probe);
        Provider.Context kind = probe.provider().context();
        if (kind == Provider.Context.TRACEPOINT_RECORD) {
            TracepointFormat format = TracepointFormat.of(probe.target());
            Map<BpfProgram, Probe> loaded = objects.loadTarget(
                    "tracepoint", index, program, Signature.NONE, (object, globals) -> describe(format, globals));
            return new Target(
                    context.output(ProbeLayouts.tracepoint(probe.target(), format)),
                    ProbeLayouts.tracepointOrigin(objects.types()),
                    loaded);
        }
        Map<BpfProgram, Probe> loaded = objects.loadTarget(
                kind == Provider.Context.USDT ? "usdt" : "instant",
                index,
                program,
                probe.provider().signature(probe.target()),
                (object, globals) -> {});
        return new Target(context.output(ProbeLayouts.point(probe, objects.types())), 0, loaded);
    }

    private static void describe(TracepointFormat format, Globals globals) throws BpfException {
        List<Integer> members = new ArrayList<>();
        List<Integer> origins = new ArrayList<>();
        for (TracepointFormat.Member member : format.members()) {
            if (member.storage() != TracepointFormat.Storage.INLINE && members.size() < globals.length("located_at")) {
                members.add(member.offset());
                origins.add(
                        member.storage() == TracepointFormat.Storage.FROM_MEMBER ? member.offset() + member.size() : 0);
            }
        }
        globals.set("fixed_size", format.size());
        if (!members.isEmpty()) {
            globals.set("located_at", members.toString()).set("located_from", origins.toString());
        }
    }
}
