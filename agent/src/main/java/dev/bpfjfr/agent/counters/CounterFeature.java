package dev.bpfjfr.agent.counters;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.collector.Output;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.layout.Layout;
import dev.bpfjfr.layout.RecordWriter;
import dev.bpfjfr.layout.Unit;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.perf.Counter;
import dev.bpfjfr.linux.perf.CounterSpec;
import dev.bpfjfr.linux.perf.PerfEvent;
import dev.bpfjfr.linux.process.Tracee;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;

/** Counts one counter over all the JVM's threads, present and future. */
public final class CounterFeature implements Source {
    private static final Layout LAYOUT = Layout.of(
                    "bpf.Counter", "Counter", "A counter, summed over the JVM's threads", "BPF", "Counters")
            .text("counter", "Counter", "As the options name it")
            .number(
                    "value",
                    "Value",
                    "Since the agent started, scaled up if the counter took turns on the PMU",
                    Unit.NONE)
            .number("change", "Change", "Since the last such event", Unit.NONE)
            .build(false);

    private final String name;
    private final Output output;
    private final List<PerfEvent> events = new ArrayList<>();
    private long previous;

    private CounterFeature(String name, Counter counter, Context context) throws BpfException {
        this.name = name;
        for (int tid : Tracee.threads()) {
            try {
                events.add(context.resources().own(counter.openOnThread(tid)));
            } catch (BpfException e) {
                if (!e.is(Errno.ESRCH)) {
                    throw e;
                }
            }
        }
        output = context.output(LAYOUT);
    }

    public static Feature feature(CounterSpec named, Options options) {
        // A probe or an object that uses the counter speaks for itself under strict=on.
        return new Feature(
                "counter=" + named.text(),
                options.isOnlyDeclared(named),
                context -> new CounterFeature(named.text(), new Counter(options.resolve(named)), context));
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
        RecordWriter record = output.newRecord().set("counter", name);
        if (running > 0) {
            long scaled = running >= enabled ? value : Math.round(value * ((double) enabled / running));
            record.set("value", scaled).set("change", scaled - previous);
            previous = scaled;
        }
        output.emitNow(record);
    }
}
