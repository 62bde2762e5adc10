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
        rows.put("drain", EventCosts::drain);
        rows.put("syscalls", EventCosts::syscalls);
        rows.put("service", DefaultCosts::service);
        rows.put("requests", RequestCosts::requests);
        rows.put("switches", DefaultCosts::switches);
        rows.put("storm", StormCosts::storms);
        rows.put("sampling", StormCosts::sampling);
        rows.put("idle", DefaultCosts::idle);
        rows.put("start", StartCosts::start);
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
                "Linux %s, %d CPUs, JDK %s. Medians, with their range.%n",
                System.getProperty("os.version"), Runtime.getRuntime().availableProcessors(), Runtime.version());
        for (String row : chosen) {
            requireNonNull(rows.get(row)).measure(arguments.length > 0 ? Integer.parseInt(arguments[0]) : 5);
        }
    }
}
