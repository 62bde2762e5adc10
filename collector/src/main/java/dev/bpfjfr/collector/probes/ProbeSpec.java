package dev.bpfjfr.collector.probes;

import dev.bpfjfr.linux.probe.CallKind;
import dev.bpfjfr.linux.probe.Probe;

/** A probe as the user spells it. Its target may be a pattern, and may not exist. */
public sealed interface ProbeSpec {
    /** One event each time that it fires. */
    record Point(Probe probe) implements ProbeSpec {
        @Override
        public String toString() {
            return probe.toString();
        }
    }

    /** One event for each call, from entry to return. */
    record Call(CallKind kind, String target) implements ProbeSpec {
        @Override
        public String toString() {
            return kind.kind() + ":" + target;
        }
    }
}
