package dev.bpfjfr.bench.workloads;

/**
 * What a workload did in one turn.
 *
 * @param p99Nanos 0 for work that has no latency
 */
public record Turn(long work, long p99Nanos) {
    public static Turn parse(String line) {
        String[] words = line.split(" ", -1);
        return new Turn(Long.parseLong(words[0]), Long.parseLong(words[1]));
    }

    String format() {
        return work + " " + p99Nanos;
    }
}
