package dev.bpfjfr.bench;

import static java.util.Objects.requireNonNull;

import java.nio.file.Files;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** Runs the benchmarks. Usage: {@code Bench [REPEATS [ROW...]]}, from the root of the checkout. */
public final class Bench {
    private interface Row {
        void measure(int repeats) throws Exception;
    }

    private Bench() {}

    public static void main(String[] arguments) throws Exception {
        Map<String, Row> rows = new LinkedHashMap<>();
        rows.put("spring", repeats -> ServiceCosts.spring(repeats, false));
        rows.put("spring-virtual", repeats -> ServiceCosts.spring(repeats, true));
        rows.put("tomcat", repeats -> ServiceCosts.tomcat(repeats, false));
        rows.put("tomcat-virtual", repeats -> ServiceCosts.tomcat(repeats, true));
        rows.put("kafka", KafkaCosts::kafka);
        rows.put("threads", SchedulerCosts::threads);
        rows.put("switches", SchedulerCosts::switches);
        rows.put("neighbours", SchedulerCosts::neighbours);
        rows.put("idle", IdleCosts::idle);
        rows.put("start", StartCosts::start);
        rows.put("first-answer", StartCosts::firstAnswer);
        rows.put("storm", StormCosts::storms);
        rows.put("sampling", StormCosts::sampling);
        rows.put("syscalls", ProbeCosts::syscalls);
        rows.put("drain", EventCosts::drain);
        rows.put("method", EventCosts::method);
        rows.put("programs", ProgramCatches::programs);
        rows.put("growth", Growth::growth);
        rows.put("reading", ReadingCosts::reading);
        List<String> chosen =
                arguments.length > 1 ? List.of(arguments).subList(1, arguments.length) : List.copyOf(rows.keySet());
        if ((arguments.length > 0 && !arguments[0].matches("[1-9]\\d{0,3}"))
                || !rows.keySet().containsAll(chosen)) {
            System.err.println("usage: bench [REPEATS [" + String.join("|", rows.keySet()) + "]...]");
            System.exit(2);
        }
        Files.createDirectories(Run.SCRATCH);
        System.out.printf(
                "Linux %s, %d CPUs, JDK %s. Medians, with 95%% confidence intervals; of up to eight runs, their range.%n",
                System.getProperty("os.version"), Runtime.getRuntime().availableProcessors(), Runtime.version());
        for (String row : chosen) {
            requireNonNull(rows.get(row)).measure(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 5);
        }
    }
}
