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

/** Gives one of an object's perf event arrays a buffer on each CPU, and drains them. */
final class PerfSource implements Source {
    private final PerfBuffers buffers;
    private final PerfBuffer.Handler handler;
    private final String name;
    private final Context context;

    PerfSource(BpfMap map, RecordForwarder forwarder, Context context) throws BpfException {
        this.context = context;
        name = forwarder.name();
        handler = RawSamples.decode(forwarder);
        List<Integer> cpus =
                Cpus.online().stream().filter(cpu -> cpu < map.maxEntries()).toList();
        if (cpus.size() < Cpus.online().size()) {
            context.degrade("Cannot read " + name + " from every CPU: map '" + map.name() + "' has only "
                    + map.maxEntries() + " entries. Remove its max_entries.");
        }
        int capacity = PerfBuffers.share(32 << 20, 128 << 10, 8 << 20);
        buffers = new PerfBuffers(cpus, cpu -> RawSamples.openBpfOutput(cpu, capacity), context.resources());
        for (PerfBuffer buffer : buffers.all()) {
            map.entries().update(MapAccess.u32(buffer.cpu()), MapAccess.u32(buffer.fd()));
            context.watch(buffer.fd(), buffer.capacity());
        }
    }

    @Override
    public boolean drain(boolean flushing) {
        return buffers.drain(handler);
    }

    @Override
    public void reportLosses() {
        context.lost(name, buffers.takeLost());
    }
}
