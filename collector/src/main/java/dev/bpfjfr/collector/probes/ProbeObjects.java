package dev.bpfjfr.collector.probes;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.probe.Probe;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Loads the built-in objects of one {@code probe=}, so that they all share their maps. */
final class ProbeObjects {
    private static final int ALL_RINGS_BYTES = 32 << 20;
    private static final int MIN_RING_BYTES = 256 << 10;
    private static final int MAX_RING_BYTES = 16 << 20;
    private static final int MAX_OPEN_CALLS = 1 << 14;

    interface Configuration {
        void apply(BpfObject object, Globals globals) throws BpfException;
    }

    private final Map<String, Integer> sizes;
    private final Map<String, ObjectMap> shared = new HashMap<>();
    private final ProbeSettings wanted;
    private final int jvmPid;
    private final Tracee tracee;
    private final Resources owner;
    private @Nullable CTypes types;

    ProbeObjects(ProbeSettings wanted, int probeCount, int targets, FeatureContext context) throws BpfException {
        this.wanted = wanted;
        tracee = context.tracee();
        jvmPid = context.jvmHostPid();
        owner = context.resources();
        int share = Integer.highestOneBit(ALL_RINGS_BYTES / probeCount);
        boolean counts = !wanted.counters().isEmpty();
        sizes = Map.of(
                "records",
                Math.max(MIN_RING_BYTES, Math.min(MAX_RING_BYTES, share)),
                StackRing.SETTINGS,
                1,
                StackRing.COPIES,
                wanted.stacks() == StackMode.OFF ? NativeMemory.PAGE_SIZE : StackRing.capacity(probeCount),
                "targets",
                targets,
                "calls",
                MAX_OPEN_CALLS,
                "nests",
                MAX_OPEN_CALLS,
                "threads",
                counts ? MAX_OPEN_CALLS : 1,
                "counters",
                counts ? Cpus.possible() * ProbeSettings.MAX_COUNTERS : 1);
    }

    /** Loads the copy of an object for one target, with the program for each of {@code probes} and no other. */
    Map<BpfProgram, Probe> loadTarget(
            String name, int target, Map<String, Probe> probes, Signature signature, Configuration more)
            throws BpfException {
        Map<BpfProgram, Probe> programs = new LinkedHashMap<>();
        load(name, (object, globals) -> {
            object.keepOnly(List.copyOf(probes.keySet()));
            for (Map.Entry<String, Probe> probe : probes.entrySet()) {
                BpfProgram program = object.program(probe.getKey());
                probe.getValue().prepare(program, tracee);
                programs.put(program, probe.getValue());
            }
            globals.set("target", target)
                    .set("jvm_pid", jvmPid)
                    .set("whole_host", wanted.wholeHost() ? 1 : 0)
                    .set("copies_stacks", wanted.stacks() == StackMode.OFF ? 0 : 1)
                    .set("wake_after_bytes", requireNonNull(sizes.get("records")) / 16)
                    .set("widths", widths(signature));
            more.apply(object, globals);
            types = types != null ? types : CTypes.of(object);
        });
        return programs;
    }

    BpfObject load(String name, Configuration configuration) throws BpfException {
        try (Resources opened = new Resources()) {
            BpfObject object = opened.own(BuiltIn.open(name));
            List<ObjectMap> maps = object.maps().stream()
                    .filter(map -> sizes.containsKey(map.name()))
                    .toList();
            for (ObjectMap map : maps) {
                ObjectMap existing = shared.get(map.name());
                if (existing != null) {
                    map.reuse(existing);
                } else {
                    map.resize(requireNonNull(sizes.get(map.name())));
                }
            }
            configuration.apply(object, new Globals(object));
            object.load();
            maps.forEach(map -> shared.putIfAbsent(map.name(), map));
            owner.own(opened.transfer());
            return object;
        }
    }

    /** The types of the targets' object, once one target has been loaded. All targets are copies of the same object. */
    CTypes types() {
        return requireNonNull(types);
    }

    /** Once a target has been loaded. */
    StackRing stacks(FeatureContext context) throws BpfException {
        return StackRing.of(
                wanted.spec().toString(),
                wanted.stacks(),
                types(),
                map(StackRing.SETTINGS),
                map(StackRing.COPIES),
                context);
    }

    /** A map of an object that has been loaded. */
    ObjectMap map(String name) {
        return requireNonNull(shared.get(name), name);
    }

    private static String widths(Signature signature) {
        List<Signature.Width> widths = new ArrayList<>(signature.arguments());
        widths.addAll(Collections.nCopies(Signature.MAX_ARGUMENTS - widths.size(), Signature.Width.NONE));
        widths.add(signature.result());
        return widths.stream()
                .map(width -> width.signed() ? -width.bits() : width.bits())
                .toList()
                .toString();
    }

    static String programName(String prefix, Probe probe) {
        return prefix + probe.provider().context().name().toLowerCase(Locale.ROOT);
    }
}
