package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.MapAccess;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;

/** A map of a {@link BpfObject}. */
public final class BpfMap {
    public static final int PERF_EVENT_ARRAY = 4;
    public static final int RINGBUF = 27;

    private final long handle;

    BpfMap(long handle) {
        this.handle = handle;
    }

    public String name() {
        return Libbpf.bpf_map__name(handle);
    }

    public int type() {
        return Libbpf.bpf_map__type(handle);
    }

    public int maxEntries() {
        return Libbpf.bpf_map__max_entries(handle);
    }

    /** Valid once the object is loaded. */
    public int fd() {
        return Libbpf.bpf_map__fd(handle);
    }

    /** Valid once the object is loaded. */
    public MapAccess entries() {
        return new MapAccess(name(), fd(), Libbpf.bpf_map__key_size(handle), Libbpf.bpf_map__value_size(handle));
    }

    /** The bytes that a section of globals starts with, to be changed before the object is loaded. */
    public ByteBuffer initialValue() {
        long[] size = new long[1];
        long address = Libbpf.bpf_map__initial_value(handle, size);
        return address == 0 ? ByteBuffer.allocate(0) : NativeMemory.view(address, (int) size[0]);
    }

    /** Maps a loaded section of globals, to see and change what the programs see. */
    public ByteBuffer liveValue(Resources owner) throws BpfException {
        return owner.own(NativeMemory.map(fd(), 0, Libbpf.bpf_map__value_size(handle), true))
                .bytes();
    }

    void neverPin() {
        Libbpf.bpf_map__set_pin_path(handle, 0);
    }
}
