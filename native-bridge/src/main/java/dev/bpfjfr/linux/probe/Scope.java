package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.process.Tracee;

/**
 * The processes that a probe is for. The kernel applies this to uprobes and USDT probes. Other kinds fire for every
 * process, so the BPF program has to filter.
 *
 * @param tracee in whose file system and memory map a user-space probe's library is looked up
 */
public record Scope(Tracee tracee, boolean wholeHost) {
    public static Scope host(Tracee tracee) {
        return new Scope(tracee, true);
    }

    int pid() {
        return wholeHost ? PerfEvent.ANY_PROCESS : tracee.pid();
    }
}
