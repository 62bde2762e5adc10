package dev.bpfjfr.linux.libbpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.Libbpf;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;

/** A map that libbpf creates. */
public final class ObjectMap implements BpfMap {
    private static final int USUAL_ENTRIES = 10_240;
    private static final int MAX_STACK_DEPTH = 127;

    private final long handle;

    ObjectMap(long handle) {
        this.handle = handle;
    }

    @Override
    public String name() {
        return Libbpf.bpf_map__name(handle);
    }

    @Override
    public int type() {
        return Libbpf.bpf_map__type(handle);
    }

    @Override
    public int keySize() {
        return Libbpf.bpf_map__key_size(handle);
    }

    @Override
    public int valueSize() {
        return Libbpf.bpf_map__value_size(handle);
    }

    @Override
    public int maxEntries() {
        return Libbpf.bpf_map__max_entries(handle);
    }

    @Override
    public int fd() {
        return Libbpf.bpf_map__fd(handle);
    }

    @Override
    public int keyType() {
        return Libbpf.bpf_map__btf_key_type_id(handle);
    }

    @Override
    public int valueType() {
        return Libbpf.bpf_map__btf_value_type_id(handle);
    }

    /** The initial contents of a section of globals. They can be changed until the object is loaded. */
    public ByteBuffer initialValue() {
        long[] size = new long[1];
        long address = Libbpf.bpf_map__initial_value(handle, size);
        return address == 0 ? ByteBuffer.allocate(0) : NativeMemory.view(address, (int) size[0]);
    }

    /** Memory-maps a loaded section of globals, or a mappable array. The memory is shared with the BPF programs. */
    public ByteBuffer liveValue(Resources owner) throws BpfException {
        return owner.own(NativeMemory.map(fd(), 0, valueStride() * maxEntries(), true))
                .bytes();
    }

    /** Like {@link #liveValue}, but read-only, as a frozen map requires. */
    public ByteBuffer readOnlyValue(Resources owner) throws BpfException {
        return owner.own(NativeMemory.map(fd(), 0, valueStride() * maxEntries(), false))
                .bytes();
    }

    /** Sets {@code max_entries}. Call it before the object is loaded. */
    public void resize(int entries) {
        Libbpf.bpf_map__set_max_entries(handle, entries);
    }

    /** Uses an existing map instead of creating this one. Call it before the object is loaded. */
    public void reuse(BpfMap existing) throws BpfException {
        int result = Libbpf.bpf_map__reuse_fd(handle, existing.fd());
        if (result < 0) {
            Errno errno = Errno.of(result);
            throw new BpfException("share map '" + name() + "'", "libbpf", errno, errno.remedy("Use fewer probes."));
        }
    }

    void applyDefaults() {
        // Never pin. A pinned map would outlive this process. It could also be another process's ring buffer, whose
        // records we would then consume.
        Libbpf.bpf_map__set_pin_path(handle, 0);
        // libbpf-tools objects leave these sizes at 0, for their own loader to set.
        if (type() == STACK_TRACE && valueSize() == 0) {
            Libbpf.bpf_map__set_value_size(handle, MAX_STACK_DEPTH * Long.BYTES);
        }
        if (maxEntries() == 0 && (type() == STACK_TRACE || isHash())) {
            resize(USUAL_ENTRIES);
        }
    }
}
