package dev.bpfjfr.linux.sys;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import com.sun.jna.Pointer;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resource;
import java.nio.ByteBuffer;

/**
 * A block of memory outside the Java heap, from the C allocator or from mmap(2). It does not count against the
 * application's direct buffer limit. Touching {@link #bytes()} after closing would crash the JVM.
 */
public final class NativeMemory implements Resource {
    public static final int PAGE_SIZE = Libc.getpagesize();

    private static final int PROT_READ = 1;
    private static final int PROT_WRITE = 2;
    private static final int MAP_SHARED = 1;
    private static final int MAP_FIXED = 0x10;
    private static final int MAP_PRIVATE_ANONYMOUS = 0x22;

    private final long address;
    private final boolean mapped;
    private final ByteBuffer bytes;
    private boolean closed;

    private NativeMemory(long address, int size, boolean mapped) {
        this.address = address;
        this.mapped = mapped;
        this.bytes = view(address, size);
    }

    public static NativeMemory zeroed(int size) {
        long address = Libc.calloc(1, Math.max(size, 1));
        if (address == 0) {
            throw new OutOfMemoryError("Cannot allocate " + size + " bytes of native memory");
        }
        return new NativeMemory(address, size, false);
    }

    public static NativeMemory copyOf(byte[] content) {
        NativeMemory memory = zeroed(content.length);
        memory.bytes.put(0, content);
        return memory;
    }

    public static NativeMemory cString(String text) {
        return copyOf((text + '\0').getBytes(UTF_8));
    }

    /** Maps part of a file descriptor with {@code MAP_SHARED}. */
    public static NativeMemory map(int fd, long offset, int size, boolean writable) throws BpfException {
        long address = Syscall.MMAP.call(0, size, PROT_READ | (writable ? PROT_WRITE : 0), MAP_SHARED, fd, offset);
        if (address < 0) {
            throw new BpfException(
                    "map " + size / 1024 + " KiB of kernel memory",
                    "mmap",
                    Errno.of(address),
                    "The locked-memory allowance, which all of a user's processes share, may be spent: raise"
                            + " 'ulimit -l' or kernel.perf_event_mlock_kb, or grant CAP_IPC_LOCK.");
        }
        return new NativeMemory(address, size, true);
    }

    /** Reserves address space that reads as zeros and takes no memory. */
    public static NativeMemory reserve(int size) {
        long address = Syscall.MMAP.call(0, size, PROT_READ, MAP_PRIVATE_ANONYMOUS, -1, 0);
        if (address < 0) {
            throw new OutOfMemoryError("Cannot reserve " + size + " bytes of address space");
        }
        return new NativeMemory(address, size, true);
    }

    /**
     * Maps a file descriptor over reserved memory, or with -1 maps zeros again. {@code MAP_FIXED} replaces the mapping
     * atomically, so other threads may keep reading. Returns whether it succeeded.
     */
    public boolean remap(int fd) {
        int kind = fd < 0 ? MAP_PRIVATE_ANONYMOUS : MAP_SHARED;
        boolean shown = Syscall.MMAP.call(address, bytes.capacity(), PROT_READ, kind | MAP_FIXED, fd, 0) == address;
        if (!shown && fd >= 0) {
            // A failed MAP_FIXED can leave the range unmapped, and a reader would then crash.
            remap(-1);
        }
        return shown;
    }

    /** A buffer over native memory that someone else owns. */
    public static ByteBuffer view(long address, int size) {
        return new Pointer(address).getByteBuffer(0, size).order(LITTLE_ENDIAN);
    }

    public long address() {
        return address;
    }

    public ByteBuffer bytes() {
        return bytes;
    }

    public byte[] toArray() {
        byte[] copy = new byte[bytes.capacity()];
        bytes.get(0, copy);
        return copy;
    }

    @Override
    public void close() {
        if (closed) {
            return;
        }
        closed = true;
        if (mapped) {
            Syscall.MUNMAP.call(address, bytes.capacity(), 0);
        } else {
            Libc.free(address);
        }
    }
}
