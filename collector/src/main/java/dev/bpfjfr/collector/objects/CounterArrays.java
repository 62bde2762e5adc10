package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.counters.CounterNames;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.PerCpu;
import dev.bpfjfr.linux.Range;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.perf.PerfEvent;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.IntPredicate;

/** Applies {@code maps.M.event[KEYS]=}: key n of a PERF_EVENT_ARRAY gets a counter on CPU n. */
final class CounterArrays {
    private record Slots(BpfMap map, IntPredicate cpus, Counter counter) {}

    private final List<Slots> all = new ArrayList<>();

    CounterArrays(Map<BpfMap, MapSettings> maps, CounterNames counterNames) throws BpfException {
        for (Map.Entry<BpfMap, MapSettings> named : maps.entrySet()) {
            BpfMap map = named.getKey();
            for (MapSettings.Keyed<CounterSpec> entry : named.getValue().counters()) {
                Counter counter = new Counter(counterNames.resolve(entry.value()));
                all.add(new Slots(map, cpus(map, entry.keys()), counter));
            }
        }
    }

    private static IntPredicate cpus(BpfMap map, List<Range> keys) throws BpfException {
        String action = "put a counter in map '" + map.name() + "'";
        if (map.type() != BpfMap.PERF_EVENT_ARRAY) {
            throw new BpfException(action, "it is not a BPF_MAP_TYPE_PERF_EVENT_ARRAY", "Name a map of that type.");
        }
        // libbpf gives a map that states no size one entry for each CPU.
        int size = map.maxEntries() == 0 ? Cpus.possible() : map.maxEntries();
        List<Integer> online = Cpus.online();
        if (keys.isEmpty()) {
            return cpu -> cpu < size;
        }
        List<Integer> cpus = new ArrayList<>();
        for (Range range : keys) {
            ArrayValues.checkKeys(action, range, size);
            for (int cpu = range.first(); cpu <= range.last(); cpu++) {
                if (!online.contains(cpu)) {
                    throw new BpfException(
                            action, "key " + cpu + " stands for CPU " + cpu + ", which is not online", "Use [all].");
                }
                cpus.add(cpu);
            }
        }
        return cpus::contains;
    }

    void fill(Resources owner) throws BpfException {
        for (Slots slots : all) {
            PerCpu.open(
                    slots.cpus,
                    (cpu, held) -> {
                        PerfEvent event = held.own(slots.counter.openOnCpu(cpu));
                        slots.map.entries().update(MapAccess.u32(cpu), MapAccess.u32(event.fd()));
                    },
                    owner);
        }
    }
}
