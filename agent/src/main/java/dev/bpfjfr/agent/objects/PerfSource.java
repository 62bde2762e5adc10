package dev.bpfjfr.agent.objects;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.perf.PerfBuffer;
import dev.bpfjfr.linux.perf.PerfBuffers;
import dev.bpfjfr.linux.perf.RawSamples;
import java.util.List;

/** Drains a perf buffer on each of several CPUs. */
final class PerfSource implements Source {
    interface Opener {
        PerfBuffer open(int cpu, int capacity) throws BpfException;
    }

    private final PerfBuffers buffers;
    private final PerfBuffer.Handler handler;
    private final String name;
    private final Context context;

    PerfSource(String name, List<Integer> cpus, Opener opener, RawSamples.Handler samples, Context context)
            throws BpfException {
        this.name = name;
        this.context = context;
        handler = RawSamples.decode(samples);
        int capacity = PerfBuffers.share(32 << 20, 128 << 10, 8 << 20);
        buffers = new PerfBuffers(cpus, cpu -> opener.open(cpu, capacity), context.resources());
        for (PerfBuffer buffer : buffers.all()) {
            context.watch(buffer.fd(), buffer.capacity());
        }
    }

    /** Gives a perf event array its buffers. */
    static PerfSource of(BpfMap map, RecordForwarder forwarder, Context context) throws BpfException {
        List<Integer> cpus =
                Cpus.online().stream().filter(cpu -> cpu < map.maxEntries()).toList();
        if (cpus.size() < Cpus.online().size()) {
            context.degrade("Cannot read " + forwarder.name() + " from every CPU: map '" + map.name() + "' has only "
                    + map.maxEntries() + " entries. Remove its max_entries.");
        }
        PerfSource source = new PerfSource(forwarder.name(), cpus, RawSamples::openBpfOutput, forwarder, context);
        for (PerfBuffer buffer : source.buffers.all()) {
            map.entries().update(MapAccess.u32(buffer.cpu()), MapAccess.u32(buffer.fd()));
        }
        return source;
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
