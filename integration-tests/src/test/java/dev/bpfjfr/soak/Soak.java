package dev.bpfjfr.soak;

import dev.bpfjfr.it.apps.Churn;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Bystanders;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Flood;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Path;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.TreeMap;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What {@code scripts/soak} runs: {@code Soak MINUTES DIRECTORY}. The status is 1 if anything grew or went missing. */
public final class Soak {
    private static final Duration BETWEEN_DUMPS = Duration.ofSeconds(10);
    private static final int PROGRAMS_PER_DUMP = 200;
    private static final int HEAP_MIB = 96;
    private static final Pattern MALLOC_IN_USE = Pattern.compile("C-Heap outstanding allocations: (\\d+)K");

    /** @param slack how far it may rise from the third quarter of the run to the fourth */
    private record Gauge(String name, long slack, List<Long> readings) {
        Gauge(String name, long slack) {
            this(name, slack, new ArrayList<>());
        }

        /** The lowest reading in a quarter of the run: a leak raises it, and the JIT's temporary memory does not. */
        long inQuarter(int quarter) {
            return Collections.min(
                    readings.subList(readings.size() * (quarter - 1) / 4, readings.size() * quarter / 4));
        }
    }

    private final Gauge descriptors = new Gauge("descriptors", 2);
    private final Gauge nativeKib = new Gauge("native KiB", 4096);
    private final Gauge mallocKib = new Gauge("malloc KiB", 2048);
    private final Gauge classes = new Gauge("classes", 2);
    private final Gauge heapKib = new Gauge("heap KiB", 1024);
    private final Gauge codeKib = new Gauge("compiled code KiB", 4096);
    private final Gauge metaspaceKib = new Gauge("metaspace KiB", 128);
    private final List<Gauge> gauges =
            List.of(descriptors, nativeKib, mallocKib, codeKib, metaspaceKib, classes, heapKib);
    private final List<Integer> loaded = new ArrayList<>();
    private final EventCounts recorded = new EventCounts();
    private final Path directory;
    private boolean passed = true;

    private Soak(Path directory) {
        this.directory = directory;
    }

    public static void main(String[] arguments) throws Exception {
        Soak soak = new Soak(Path.of(arguments[1]));
        soak.judge(soak.run(Duration.ofMinutes(Long.parseLong(arguments[0]))));
        System.exit(soak.passed ? 0 : 1);
    }

    private Child.Result run(Duration duration) throws Exception {
        // With the heap resident from the start, any growth of the process is native.
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .flags(
                        "-Xms" + HEAP_MIB + "m",
                        "-Xmx" + HEAP_MIB + "m",
                        "-XX:+AlwaysPreTouch",
                        "-Dworkload=" + Built.WORKLOAD)
                .recording("strict=on,cost=on," + Flood.options(Built.object("flood")))
                .main(Churn.class);
        Instant start = Instant.now();
        try (Child app = jvm.start()) {
            for (int round = 1; round <= duration.dividedBy(BETWEEN_DUMPS); round++) {
                measure(jvm, app);
                try (Bystanders programs = new Bystanders(directory, PROGRAMS_PER_DUMP, 10_000)) {
                    loaded.addAll(programs.ids());
                }
                Instant due = start.plus(BETWEEN_DUMPS.multipliedBy(round));
                Thread.sleep(Math.max(0, Duration.between(Instant.now(), due).toMillis()));
                jvm.jcmd(app, "JFR.dump", "filename=dump.jfr");
                recorded.add(directory.resolve("dump.jfr"));
            }
            Child.Result result = app.finish();
            recorded.add(directory.resolve("recording.jfr"));
            return result;
        }
    }

    private void measure(Jvm jvm, Child app) throws Exception {
        app.resume();
        List<String> pools = app.awaitLine("measured");
        metaspaceKib.readings.add(Long.parseLong(pools.get(0)) / 1024);
        codeKib.readings.add(Long.parseLong(pools.get(1)) / 1024);
        heapKib.readings.add(Long.parseLong(pools.get(2)) / 1024);
        classes.readings.add(Long.parseLong(pools.get(3)));
        // The resident size also has what glibc keeps of freed memory, and the code cache at its fullest.
        mallocKib.readings.add(Long.parseLong(MALLOC_IN_USE
                .matcher(jvm.jcmd(app, "VM.info"))
                .results()
                .findFirst()
                .orElseThrow()
                .group(1)));
        String resident = KernelFiles.fields("/proc/" + app.pid() + "/status").get("RssAnon");
        nativeKib.readings.add(Long.parseLong(resident.replace(" kB", "")) - HEAP_MIB * 1024);
        // JFR keeps each chunk that it retains open, and the recording's size limit bounds those.
        descriptors.readings.add(app.descriptors().stream()
                .filter(target -> target != null && !target.endsWith(".jfr"))
                .count());
        System.out.println(gauges.stream()
                .map(gauge -> gauge.name + " " + gauge.readings.get(gauge.readings.size() - 1))
                .collect(Collectors.joining(", ")));
    }

    private void judge(Child.Result result) {
        String[] totals =
                result.out().lines().reduce("", (earlier, later) -> later).split(" ");
        long calls = Long.parseLong(totals[0]);
        check(
                result.status() == 0 && result.err().isEmpty(),
                "the application made %d calls on %s threads %s",
                calls,
                totals[1],
                result.err());
        check(
                recorded.requests() == Long.parseLong(totals[2]),
                "%d of %s requests counted, %d with an event",
                recorded.requests(),
                totals[2],
                recorded.recorded("kernel.Request"));
        new TreeMap<>(Flood.TYPES)
                .forEach((source, type) -> check(
                        recorded.recorded(type) + recorded.lost(source) == calls,
                        "%s: %d recorded + %d lost",
                        source,
                        recorded.recorded(type),
                        recorded.lost(source)));
        long seen = loaded.stream().filter(recorded::sawLoadOf).count();
        check(
                loaded.size() - seen <= recorded.lost("programs"),
                "%d of %d program loads recorded",
                seen,
                loaded.size());
        check(recorded.problems().isEmpty(), "other losses: %s", recorded.problems());
        for (Gauge gauge : gauges) {
            check(
                    gauge.inQuarter(4) - gauge.inQuarter(3) <= gauge.slack,
                    "%s by quarter: %s",
                    gauge.name,
                    IntStream.rangeClosed(1, 4).mapToObj(gauge::inQuarter).toList());
        }
    }

    private void check(boolean holds, String format, Object... values) {
        System.out.println((holds ? "ok      " : "FAILED  ") + format.formatted(values));
        passed &= holds;
    }
}
