package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Capability;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/** Reads and writes the entries of a map whose descriptor someone else owns. */
public record MapAccess(String name, int fd, int keySize, int valueSize) {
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
                Errno errno = Errno.of(result);
                throw new BpfException(
                        "write to map '" + name + "'",
                        "bpf(2)",
                        errno,
                        errno.remedy("Check the map's type, size and flags.", Capability.CAP_BPF));
            }
        }
    }

    /** A 32-bit key or value. */
    public static byte[] u32(int value) {
        return ByteBuffer.allocate(Integer.BYTES)
                .order(LITTLE_ENDIAN)
                .putInt(value)
                .array();
    }

    // The kernel reads as many bytes as the map says, whatever the caller brought.
    private static NativeMemory nativeCopy(byte[] bytes, int size) {
        return NativeMemory.copyOf(Arrays.copyOf(bytes, size));
    }
}
