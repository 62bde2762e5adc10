package dev.bpfjfr.collector.probes;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.collector.core.BuiltIn;
import dev.bpfjfr.collector.ctypes.CTypes;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.elf.ObjectBtf;
import dev.bpfjfr.protocol.catalog.CounterFields;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import org.junit.jupiter.api.Test;

/** The options are checked against these limits before any object is read, so Java has its own copy of them. */
class ProbeLimitsTest {
    @Test
    void theyAreTheLengthsOfTheArraysInC() throws BpfException {
        CTypes types = new CTypes(ObjectBtf.read("call", BuiltIn.read("call")));

        assertThat(types.struct("thread_counters").member("offsets").length()).isEqualTo(ProbeSettings.MAX_COUNTERS);
        assertThat(types.struct("call").member("counters").length()).isEqualTo(CounterFields.MAX_FIELDS);
        assertThat(types.struct("hit").member("arguments").length()).isEqualTo(ProbeEvents.ARGUMENTS.size());
    }
}
