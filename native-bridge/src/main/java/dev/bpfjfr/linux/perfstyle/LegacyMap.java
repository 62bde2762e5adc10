package dev.bpfjfr.linux.perfstyle;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.libbpf.BpfMap;
import dev.bpfjfr.linux.sys.Fd;
import java.nio.ByteBuffer;

/** A map that a {@code struct bpf_map_def} describes. libbpf knows nothing of it. */
record LegacyMap(String name, int type, int keySize, int valueSize, int maxEntries, int fd) implements BpfMap {
    static final int MIN_DEFINITION_SIZE = 16;

    /** @param definition four 32-bit words, and in later versions the flags */
    static LegacyMap create(String name, ByteBuffer definition, Resources owner) throws BpfException {
        int type = definition.getInt(0);
        int keySize = definition.getInt(4);
        int valueSize = definition.getInt(8);
        int entries = type == PERF_EVENT_ARRAY && definition.getInt(12) == 0 ? Cpus.possible() : definition.getInt(12);
        int flags = definition.limit() >= MIN_DEFINITION_SIZE + Integer.BYTES ? definition.getInt(16) : 0;
        Fd map = owner.own(MapAccess.create(name, type, keySize, valueSize, entries, flags));
        return new LegacyMap(name, type, keySize, valueSize, entries, map.number());
    }
}
