package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.perf.PerfBuffer;
import dev.bpfjfr.linux.perf.PerfBuffers;
import dev.bpfjfr.linux.perf.RawSamples;
import org.jspecify.annotations.Nullable;

/** Drains a perf buffer on each of several CPUs. */
final class PerfSource implements Source {
    private final PerfBuffers buffers;
    private final PerfBuffer.Handler handler;
    private final String name;
    private final FeatureContext context;

    /** @param array a perf event array to put the buffers in, if they are for one */
    PerfSource(
            String name,
            @Nullable BpfMap array,
            PerfBuffers.Opener opener,
            RawSamples.Handler samples,
            FeatureContext context)
            throws BpfException {
        this.name = name;
        this.context = context;
        handler = RawSamples.decode(samples);
        buffers = new PerfBuffers(
                array == null ? PerfBuffers.ALL_CPUS : array.maxEntries(),
                PerfBuffers.share(32 << 20, 128 << 10, 8 << 20),
                opener,
                buffer -> {
                    context.watchBusy(buffer.fd(), buffer.capacity());
                    if (array != null) {
                        array.entries().update(MapAccess.u32(buffer.cpu()), MapAccess.u32(buffer.fd()));
                    }
                },
                context.resources());
    }

    /** Gives a perf event array its buffers. */
    static PerfSource of(BpfMap map, RecordForwarder forwarder, FeatureContext context) throws BpfException {
        if (Cpus.online().stream().anyMatch(cpu -> cpu >= map.maxEntries())) {
            context.degrade("Cannot read " + forwarder.name() + " from every CPU: map '" + map.name() + "' has only "
                    + map.maxEntries() + " entries. Remove its max_entries.");
        }
        return new PerfSource(forwarder.name(), map, RawSamples::openBpfOutput, forwarder, context);
    }

    @Override
    public boolean drain(boolean flushing) {
        return buffers.drain(handler);
    }

    @Override
    public void eachSecond() {
        context.lost(name, buffers.takeLost());
    }
}
