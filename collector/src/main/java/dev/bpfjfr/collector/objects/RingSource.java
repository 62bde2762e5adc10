package dev.bpfjfr.collector.objects;

import dev.bpfjfr.collector.core.FeatureContext;
import dev.bpfjfr.collector.core.Source;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.bpf.RingBuffer;
import dev.bpfjfr.linux.libbpf.BpfMap;
import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** Drains one of an object's ring buffers. */
final class RingSource implements Source {
    /** With the ring's name after it, the map in which {@code bpfjfr.h} counts the ring's drops. */
    private static final String DROPS_PREFIX = "bpfjfr_drops_";

    private final RingBuffer ring;
    private final RecordForwarder forwarder;
    private final FeatureContext context;
    private @Nullable MapAccess drops;
    private long reportedDrops;

    RingSource(BpfMap map, List<BpfMap> others, RecordForwarder forwarder, FeatureContext context) throws BpfException {
        this.forwarder = forwarder;
        this.context = context;
        ring = RingBuffer.map(map.fd(), map.maxEntries(), context.resources());
        ring.expectRecordSize(forwarder.recordSize());
        if (forwarder.recordSize() >= ring.capacity()) {
            context.degrade("Cannot get whole " + forwarder.name()
                    + " records: they are larger than their ring. Raise its max_entries.");
        }
        for (BpfMap other : others) {
            if (countsDrops(other) && other.name().equals(DROPS_PREFIX + map.name())) {
                drops = other.entries();
            }
        }
        context.watchBusy(map.fd(), ring.capacity());
    }

    static boolean countsDrops(BpfMap map) {
        return map.name().startsWith(DROPS_PREFIX) && map.type() == BpfMap.ARRAY && map.valueSize() == Long.BYTES;
    }

    @Override
    public boolean drain(boolean flushing) {
        return ring.drain(forwarder, flushing);
    }

    @Override
    public void eachSecond() {
        ByteBuffer total = drops == null ? null : drops.lookup(MapAccess.u32(0));
        if (total != null) {
            context.lost(forwarder.name(), total.getLong(0) - reportedDrops);
            reportedDrops = total.getLong(0);
        } else if (ring.takeWasFull()) {
            context.lost(forwarder.name(), null);
        }
    }
}
