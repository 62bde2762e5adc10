package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Cpus;
import dev.bpfjfr.linux.bpf.MapAccess;

/** A map of a BPF object, whether libbpf created it or the loader of legacy maps did. */
public interface BpfMap {
    int HASH = 1;
    int ARRAY = 2;
    int PERF_EVENT_ARRAY = 4;
    int PERCPU_HASH = 5;
    int PERCPU_ARRAY = 6;
    int STACK_TRACE = 7;
    int LRU_HASH = 9;
    int LRU_PERCPU_HASH = 10;
    int STRUCT_OPS = 26;
    int RINGBUF = 27;

    String name();

    int type();

    int keySize();

    int valueSize();

    int maxEntries();

    /** Valid once the object is loaded. */
    int fd();

    /** The id of the keys' type in the object's BTF, or 0. */
    default int keyType() {
        return 0;
    }

    /** The id of the values' type in the object's BTF, or 0. */
    default int valueType() {
        return 0;
    }

    default boolean isArray() {
        return type() == ARRAY || type() == PERCPU_ARRAY;
    }

    default boolean isHash() {
        return type() == HASH || type() == PERCPU_HASH || type() == LRU_HASH || type() == LRU_PERCPU_HASH;
    }

    default boolean isPerCpu() {
        return type() == PERCPU_HASH || type() == PERCPU_ARRAY || type() == LRU_PERCPU_HASH;
    }

    /** The distance from one CPU's value to the next in a per-CPU map. */
    default int valueStride() {
        return (valueSize() + 7) & ~7;
    }

    /** Valid once the object is loaded. A per-CPU map's value is all the CPUs' values in a row. */
    default MapAccess entries() throws BpfException {
        return new MapAccess(name(), fd(), keySize(), isPerCpu() ? valueStride() * Cpus.possible() : valueSize());
    }
}
