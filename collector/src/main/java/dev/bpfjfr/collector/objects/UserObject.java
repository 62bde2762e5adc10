package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.collector.ctypes.Globals;
import dev.bpfjfr.collector.stacks.StackRing;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.btf.BtfFormatException;
import dev.bpfjfr.linux.elf.ObjectCheck;
import dev.bpfjfr.linux.elf.TailCalls;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.ObjectFile;
import dev.bpfjfr.linux.libbpf.ObjectMap;
import dev.bpfjfr.linux.perfstyle.LegacyMaps;
import dev.bpfjfr.protocol.stacks.StackMode;
import java.math.BigInteger;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Runs one {@code load=}. An object runs whole or not at all: if anything fails, what was attached is detached. */
public final class UserObject {
    private final ObjectSettings wanted;
    private final int objectCount;
    private final FeatureContext context;
    private final BpfObject object;
    private final Set<String> tailCalled;
    private final @Nullable Btf btf;
    private final List<BpfMap> maps = new ArrayList<>();

    private UserObject(ObjectSettings wanted, int objectCount, FeatureContext context) throws BpfException {
        this.objectCount = objectCount;
        this.wanted = wanted;
        this.context = context;
        Path path = wanted.path();
        String name = String.valueOf(path.getFileName());
        byte[] elf = name.endsWith(".c") ? new Clang(wanted).compile(path) : ObjectFile.read(path);
        btf = ObjectCheck.check(name, elf);
        maps.addAll(LegacyMaps.extract(name, elf, context.resources()));
        object = context.resources().own(new BpfObject(name, elf));
        object.maps().stream()
                .filter(map -> !List.of(StackRing.SETTINGS, StackRing.COPIES).contains(map.name()))
                .forEach(maps::add);
        tailCalled = TailCalls.targets(elf);
    }

    /** @param objectCount how many {@code load=} options there are, to share the memory for stacks among them */
    public static Feature feature(ObjectSettings wanted, CounterNames counterNames, int objectCount) {
        return new Feature("load=" + wanted.path(), true, context -> {
            try {
                return new UserObject(wanted, objectCount, context).start(counterNames);
            } catch (BtfFormatException e) {
                throw new BpfException(
                        "read the BTF of " + wanted.path(),
                        String.valueOf(e.getMessage()),
                        "Simplify its types, or build it again.");
            }
        });
    }

    private Source start(CounterNames counterNames) throws BpfException {
        // All that can be checked without the kernel comes first.
        Map<BpfMap, MapSettings> named = new LinkedHashMap<>();
        for (Map.Entry<String, MapSettings> map : wanted.maps().entrySet()) {
            named.put(object.named(map.getKey(), "map", maps, BpfMap::name), map.getValue());
        }
        Attachments attachments = new Attachments(object, tailCalled, wanted, context.tracee());
        context.claimProbes(attachments.count());
        CounterArrays counters = new CounterArrays(named, counterNames);
        Map<BpfMap, RecordFormat> formats = formats();
        setVariables();

        StackRing stacks = null;
        if (wanted.stacks() != StackMode.OFF
                && formats.values().stream().anyMatch(format -> !format.stacks().isEmpty())) {
            stacks = loadWithStacks();
        } else {
            object.load();
        }
        counters.fill(context.resources());
        for (Map.Entry<BpfMap, MapSettings> map : named.entrySet()) {
            for (MapSettings.Keyed<BigInteger> value : map.getValue().values()) {
                ArrayValues.assign(map.getKey(), value);
            }
        }
        List<Source> sources = new ArrayList<>(List.of(new MapEntries(wanted.name(), object, maps, context)));
        for (Map.Entry<BpfMap, RecordFormat> buffer : formats.entrySet()) {
            BpfMap map = buffer.getKey();
            RecordForwarder forwarder = new RecordForwarder(buffer.getValue(), stacks, context);
            sources.add(
                    map.type() == BpfMap.RINGBUF
                            ? new RingSource(map, maps, forwarder, context)
                            : PerfSource.of(map, forwarder, context));
        }
        if (stacks != null) {
            sources.add(stacks);
        }
        if (attachments.anyCalls(PrintSource.TRACE_PRINTK) || attachments.anyCalls(PrintSource.TRACE_VPRINTK)) {
            context.require(PrintSource.FEATURE);
        }
        attachments.attach(context.resources());
        return Source.of(sources);
    }

    private StackRing loadWithStacks() throws BpfException {
        ObjectMap copies = object.map(StackRing.COPIES);
        copies.resize(StackRing.capacity(objectCount));
        object.load();
        return StackRing.of(
                wanted.name(), wanted.stacks(), CTypes.of(object), object.map(StackRing.SETTINGS), copies, context);
    }

    private Map<BpfMap, RecordFormat> formats() throws BpfException {
        Map<BpfMap, RecordFormat> formats = new LinkedHashMap<>();
        RecordTypes types = new RecordTypes(wanted, btf);
        for (BpfMap map : maps) {
            MapSettings settings = wanted.map(map.name());
            if (map.type() == BpfMap.RINGBUF
                    || (map.type() == BpfMap.PERF_EVENT_ARRAY
                            && settings.counters().isEmpty())) {
                formats.put(map, RecordFormat.of(wanted, map, types));
            } else if (settings.describesRecords()) {
                throw new BpfException(
                        "read records from map '" + map.name() + "' of " + object.name(),
                        "it is neither a ring buffer nor a perf buffer",
                        "Remove its type=, start=, end=, duration= and thread=.");
            }
        }
        return formats;
    }

    private void setVariables() throws BpfException {
        Globals globals = new Globals(object);
        for (Map.Entry<String, String> variable : wanted.variables().entrySet()) {
            String value = variable.getValue();
            globals.set(
                    variable.getKey(),
                    value.contains("%p") ? value.replace("%p", Integer.toString(context.jvmHostPid())) : value);
        }
    }
}
