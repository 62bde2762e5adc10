package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Which counters this machine has. */
public final class Counters {
    private Counters() {}

    /** perf's generic event names, software or hardware, whether or not this machine supports them. */
    public static List<String> generic(boolean software) {
        return GenericEvents.BY_NAME.entrySet().stream()
                .filter(event -> software == (event.getValue().type() == PerfAttr.TYPE_SOFTWARE))
                .map(Map.Entry::getKey)
                .toList();
    }

    /** The generic names, and the events that PMUs publish in sysfs. */
    public static List<String> known() {
        List<String> names = new ArrayList<>(GenericEvents.BY_NAME.keySet());
        for (String name : Pmu.names()) {
            Pmu pmu = Pmu.find(name);
            if (pmu != null) {
                pmu.events().forEach(event -> names.add(name + "/" + event + "/"));
            }
        }
        return names;
    }

    public static boolean opens(String counter) {
        try (PerfEvent event =
                new Counter(CounterSpec.parse(counter)).openOnCpu(Cpus.online().get(0))) {
            return true;
        } catch (BpfException | IllegalArgumentException e) {
            return false;
        }
    }
}
