package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and writes the entries of a map whose descriptor someone else owns. */
public record MapAccess(String name, int fd, int keySize, int valueSize) {
    public static Fd create(String name, int type, int keySize, int valueSize, int entries, int flags)
            throws BpfException {
        try (NativeMemory attributes = BpfCommand.attributes()) {
            byte[] legalName = name.replaceAll("\\W", "_").getBytes(UTF_8);
            attributes
                    .bytes()
                    .putInt(type)
                    .putInt(keySize)
                    .putInt(valueSize)
                    .putInt(entries)
                    .putInt(flags);
            attributes.bytes().put(28, legalName, 0, Math.min(legalName.length, 15));
            long fd = BpfCommand.MAP_CREATE.run(attributes);
            if (fd < 0) {
                throw failure("create map '" + name + "'", fd);
            }
            return new Fd(fd);
        }
    }

    /**
     * The key after {@code key}, or null after the last. If {@code key} is null or was deleted, it is the first key.
     */
    public byte @Nullable [] nextKey(byte @Nullable [] key) {
        try (NativeMemory previous = key == null ? null : nativeCopy(key, keySize);
                NativeMemory next = NativeMemory.zeroed(keySize)) {
            long result =
                    BpfCommand.MAP_GET_NEXT_KEY.run(fd, previous == null ? 0 : previous.address(), next.address());
            return result < 0 ? null : next.toArray();
        }
    }

    /** The value under {@code key}, or null if there is none. */
    public @Nullable ByteBuffer lookup(byte[] key) {
        try (NativeMemory nativeKey = nativeCopy(key, keySize);
                NativeMemory value = NativeMemory.zeroed(valueSize)) {
            long result = BpfCommand.MAP_LOOKUP_ELEM.run(fd, nativeKey.address(), value.address());
            return result < 0 ? null : ByteBuffer.wrap(value.toArray()).order(LITTLE_ENDIAN);
        }
    }

    public void update(byte[] key, byte[] value) throws BpfException {
        try (NativeMemory nativeKey = nativeCopy(key, keySize);
                NativeMemory nativeValue = nativeCopy(value, valueSize)) {
            long result = BpfCommand.MAP_UPDATE_ELEM.run(fd, nativeKey.address(), nativeValue.address());
            if (result < 0) {
                throw failure("write to map '" + name + "'", result);
            }
        }
    }

    /** Makes the map read-only for user space, in every process. BPF programs can still write to it. */
    public void freeze() throws BpfException {
        long result = BpfCommand.MAP_FREEZE.run(fd);
        if (result < 0) {
            throw failure("freeze map '" + name + "'", result);
        }
    }

    public void delete(byte[] key) {
        try (NativeMemory nativeKey = nativeCopy(key, keySize)) {
            BpfCommand.MAP_DELETE_ELEM.run(fd, nativeKey.address());
        }
    }

    private static BpfException failure(String action, long result) {
        Errno errno = Errno.of(result);
        return new BpfException(
                action, "bpf(2)", errno, errno.remedy("Check the map's type, sizes and flags.", Capability.CAP_BPF));
    }

    /** A 32-bit key or value. */
    public static byte[] u32(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    // The kernel always reads the map's full key or value size, so a shorter array must be padded.
    private static NativeMemory nativeCopy(byte[] bytes, int size) {
        return NativeMemory.copyOf(Arrays.copyOf(bytes, size));
    }
}
