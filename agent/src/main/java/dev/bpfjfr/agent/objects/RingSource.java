package dev.bpfjfr.agent.objects;

import dev.bpfjfr.agent.collector.Context;
import dev.bpfjfr.agent.collector.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.BpfMap;

/** Drains one of an object's ring buffers. */
final class RingSource implements Source {
    private final RingBuffer ring;
    private final RecordForwarder forwarder;
    private final Context context;

    RingSource(BpfMap map, RecordForwarder forwarder, Context context) throws BpfException {
        this.forwarder = forwarder;
        this.context = context;
        ring = RingBuffer.map(map.fd(), map.maxEntries(), context.resources());
        ring.expect(forwarder.recordSize());
        if (forwarder.recordSize() >= ring.capacity()) {
            context.degrade("Cannot get whole " + forwarder.name()
                    + " records: they are larger than their ring. Raise its max_entries.");
        }
        context.watch(map.fd(), ring.capacity());
    }

    @Override
    public boolean drain(boolean flushing) {
        return ring.drain(forwarder, flushing);
    }

    @Override
    public void eachSecond() {
        if (ring.takeFilled()) {
            context.lost(forwarder.name(), null);
        }
    }
}
