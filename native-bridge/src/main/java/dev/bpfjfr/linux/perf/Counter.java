package dev.bpfjfr.linux.perf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Spelling;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** A {@link CounterSpec} resolved against this machine's PMUs. */
public final class Counter {
    static final List<String> CONFIG_WORDS = List.of("config", "config1", "config2");

    private static final long TIME_ENABLED_AND_RUNNING = 3;

    private final CounterSpec spec;
    private final long[] config = new long[CONFIG_WORDS.size()];
    private final @Nullable Pmu pmu;
    private final int type;
    private long period;
    private long frequency;

    public Counter(CounterSpec spec) throws BpfException {
        this.spec = spec;
        // "cpu" is both a PMU and bpftrace's name for cpu-clock; only the PMU takes terms.
        boolean cpuPmu = spec.head().equals("cpu") && spec.text().contains("/");
        GenericEvents.Event generic = cpuPmu ? null : GenericEvents.BY_NAME.get(spec.head());
        pmu = generic == null && spec.text().contains("/") ? Pmu.find(spec.head()) : null;
        if (generic != null) {
            type = generic.type();
            config[0] = generic.config();
        } else if (pmu != null) {
            type = pmu.type();
        } else if (spec.head().matches("r\\p{XDigit}{1,16}")) {
            type = PerfAttr.TYPE_RAW;
            config[0] = Long.parseUnsignedLong(spec.head().substring(1), 16);
        } else if (cpuPmu) {
            throw failure("this machine has no PMU called cpu", noPmuRemedy());
        } else {
            List<String> known = new ArrayList<>(GenericEvents.BY_NAME.keySet());
            known.addAll(Pmu.names());
            throw failure(
                    "there is no event or PMU called '" + spec.head() + "'",
                    Spelling.didYouMean(spec.head(), known)
                            + "Use a name that perf knows, such as cycles or cpu-clock, or declare it with"
                            + " counter.NAME=.");
        }
        apply(spec.terms());
    }

    private void apply(Map<String, Long> terms) throws BpfException {
        for (Map.Entry<String, Long> term : terms.entrySet()) {
            String name = term.getKey();
            if (name.equals("period")) {
                period = term.getValue();
            } else if (name.equals("freq")) {
                frequency = term.getValue();
            } else if (CONFIG_WORDS.contains(name)) {
                config[CONFIG_WORDS.indexOf(name)] = term.getValue();
            } else if (!name.equals("no-inherit")) { // Accepted for old perf command lines; it has no effect.
                applyPmuTerm(name, term.getValue());
            }
        }
    }

    private void applyPmuTerm(String name, long value) throws BpfException {
        Pmu.Format format = pmu == null ? null : pmu.format(name);
        String event = pmu == null ? null : pmu.event(name);
        try {
            if (format != null) {
                long all = format.place(-1L >>> (Long.SIZE - format.bits().size()));
                config[format.word()] = (config[format.word()] & ~all) | format.place(value);
                return;
            } else if (event != null) {
                apply(CounterSpec.parse(spec.head() + "/" + event + "/").terms());
                return;
            }
        } catch (IllegalArgumentException e) {
            throw failure("term '" + name + "': " + e.getMessage(), "Compare it with the PMU's files in sysfs.");
        }
        List<String> known = new ArrayList<>(List.of("period", "freq"));
        known.addAll(CONFIG_WORDS);
        if (pmu != null) {
            known.addAll(pmu.terms());
            known.addAll(pmu.events());
        }
        throw failure("it has no term '" + name + "'", Spelling.choose(name, known, ""));
    }

    /** Starts counting everything that runs on one CPU. */
    public PerfEvent openOnCpu(int cpu) throws BpfException {
        return open(attr(), PerfEvent.ANY_PROCESS, cpu);
    }

    /** Like {@link #openOnCpu}, but the counter is never multiplexed: it counts all the time, or reading it fails. */
    public PerfEvent openPinnedOnCpu(int cpu) throws BpfException {
        return open(attr().with(PerfAttr.Flag.PINNED), PerfEvent.ANY_PROCESS, cpu);
    }

    /**
     * Starts counting a thread and the threads that it starts later. A read gives the value, the time enabled and the
     * time running.
     */
    public PerfEvent openOnThread(int tid) throws BpfException {
        Supplier<PerfAttr> inherited =
                () -> attr().period(0).readFormat(TIME_ENABLED_AND_RUNNING).with(PerfAttr.Flag.INHERIT);
        try {
            return open(inherited.get().with(PerfAttr.Flag.INHERIT_THREAD), tid, PerfEvent.ANY_CPU);
        } catch (BpfException e) {
            if (!e.is(Errno.EINVAL)) {
                throw e;
            }
            // inherit_thread needs Linux 5.13. Without it, child processes are counted too.
            return open(inherited.get(), tid, PerfEvent.ANY_CPU);
        }
    }

    /** Starts counting the calling thread alone. A read gives the value, the time enabled and the time running. */
    public PerfEvent openOnCurrentThread() throws BpfException {
        return open(attr().period(0).readFormat(TIME_ENABLED_AND_RUNNING), 0, PerfEvent.ANY_CPU);
    }

    private PerfEvent open(PerfAttr attr, int pid, int cpu) throws BpfException {
        try {
            return PerfEvent.open(attr, pid, cpu, "Check its terms against 'perf list'.");
        } catch (BpfException e) {
            if (type != PerfAttr.TYPE_SOFTWARE && (e.is(Errno.ENOENT) || e.is(Errno.EOPNOTSUPP))) {
                throw failure("this machine has no PMU that counts it", noPmuRemedy());
            }
            throw e.whileTrying(action());
        }
    }

    private PerfAttr attr() {
        PerfAttr attr = new PerfAttr(type, config[0])
                .config1(config[1])
                .config2(config[2])
                .period(period);
        if (frequency != 0) {
            attr.frequency(frequency);
        }
        if (!spec.modifiers().isEmpty()) {
            attr.with(PerfAttr.Flag.EXCLUDE_HV);
            if (!spec.modifiers().contains("u")) {
                attr.with(PerfAttr.Flag.EXCLUDE_USER);
            }
            if (!spec.modifiers().contains("k")) {
                attr.with(PerfAttr.Flag.EXCLUDE_KERNEL);
            }
        }
        return attr;
    }

    private static String noPmuRemedy() {
        return "Virtual machines often hide the PMU: enable it in the hypervisor, or use a software counter such as"
                + " cpu-clock.";
    }

    private BpfException failure(String cause, String remedy) {
        return new BpfException(action(), cause, remedy);
    }

    private String action() {
        return "open counter '" + spec.text() + "'";
    }
}
