package dev.bpfjfr.collector.counters;

import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Output;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.layout.RecordWriter;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Counts one counter over all the JVM's threads, present and future. */
public final class CounterFeature implements Source {

    private final String name;
    private final Output output;
    private final List<PerfEvent> events = new ArrayList<>();
    private long previous;

    private CounterFeature(String name, Counter counter, FeatureContext context) throws BpfException {
        this.name = name;
        for (int tid : context.tracee().threads()) {
            try {
                events.add(context.resources().own(counter.openOnThread(tid)));
            } catch (BpfException e) {
                if (!e.is(Errno.ESRCH)) {
                    throw e;
                }
            }
        }
        output = context.output(ProbeEvents.COUNTER);
    }

    /** @param requested false if a probe or an object uses the counter, since that feature fails by itself without it */
    public static Feature feature(CounterSpec named, CounterNames names, boolean requested) {
        return new Feature(
                "counter=" + named.text(),
                requested,
                context -> new CounterFeature(named.text(), new Counter(names.resolve(named)), context));
    }

    @Override
    public boolean drain(boolean flushing) {
        return false;
    }

    @Override
    public void eachSecond() {
        if (!output.isEnabled()) {
            return;
        }
        long value = 0;
        long enabled = 0;
        long running = 0;
        for (PerfEvent event : events) {
            long[] reading = Objects.requireNonNullElse(event.read(3), new long[3]);
            value += reading[0];
            enabled += reading[1];
            running += reading[2];
        }
        RecordWriter record = output.newRecord().set(ProbeEvents.COUNTER_NAME, name);
        if (running > 0) {
            long scaled = running >= enabled ? value : Math.round(value * ((double) enabled / running));
            record.set(ProbeEvents.COUNTER_VALUE, scaled).set(ProbeEvents.COUNTER_CHANGE, scaled - previous);
            previous = scaled;
        }
        output.emitNow(record);
    }
}
