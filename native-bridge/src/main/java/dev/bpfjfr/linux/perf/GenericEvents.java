package dev.bpfjfr.linux.perf;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** The events that have the same name on every machine, as perf calls them. */
final class GenericEvents {
    record Event(int type, long config) {}

    /** In the order of their {@code config} values. A bar separates aliases. */
    private static final List<String> HARDWARE = List.of(
            "cycles|cpu-cycles",
            "instructions",
            "cache-references",
            "cache-misses",
            "branches|branch-instructions",
            "branch-misses",
            "bus-cycles",
            "stalled-cycles-frontend|frontend-stalls",
            "stalled-cycles-backend|backend-stalls",
            "ref-cycles");

    private static final List<String> SOFTWARE = List.of(
            "cpu-clock|cpu",
            "task-clock",
            "page-faults|faults",
            "context-switches|cs",
            "cpu-migrations|migrations",
            "minor-faults",
            "major-faults",
            "alignment-faults",
            "emulation-faults");
    private static final List<String> CACHES =
            List.of("L1-dcache", "L1-icache", "LLC", "dTLB", "iTLB", "branch", "node");
    private static final List<String> ACCESSES = List.of("load", "store", "prefetch");

    static final Map<String, Event> BY_NAME = index();

    private GenericEvents() {}

    private static Map<String, Event> index() {
        Map<String, Event> events = new LinkedHashMap<>();
        add(events, PerfAttr.TYPE_HARDWARE, HARDWARE);
        add(events, PerfAttr.TYPE_SOFTWARE, SOFTWARE);
        for (int cache = 0; cache < CACHES.size(); cache++) {
            for (int access = 0; access < ACCESSES.size(); access++) {
                String stem = CACHES.get(cache) + "-" + ACCESSES.get(access);
                int config = cache | access << 8;
                events.put(stem + (stem.endsWith("h") ? "es" : "s"), new Event(PerfAttr.TYPE_HW_CACHE, config));
                events.put(stem + "-misses", new Event(PerfAttr.TYPE_HW_CACHE, config | 1 << 16));
            }
        }
        return Collections.unmodifiableMap(events);
    }

    private static void add(Map<String, Event> events, int type, List<String> names) {
        for (int number = 0; number < names.size(); number++) {
            for (String name : names.get(number).split("\\|", -1)) {
                events.put(name, new Event(type, number));
            }
        }
    }
}
