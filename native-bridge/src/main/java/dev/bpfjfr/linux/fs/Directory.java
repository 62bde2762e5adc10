package dev.bpfjfr.linux.fs;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.Resource;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.nio.ByteBuffer;
import org.jspecify.annotations.Nullable;

/**
 * A cursor over a directory's entries. Java's own listing needs a stat(2) to tell a file from a directory, and cannot
 * open a name that the locale cannot encode.
 */
public final class Directory implements Resource {
    private static final int BUFFER_BYTES = 8192;
    private static final int LINK_BYTES = 64;
    private static final int DT_DIR = 4;
    private static final int DT_REG = 8;

    // Offsets in struct linux_dirent64, which starts with the inode.
    private static final int LENGTH_AT = 16;
    private static final int TYPE_AT = 18;
    private static final int NAME_AT = 19;

    private final Fd fd;
    private final NativeMemory buffer;
    private int entry;
    private int next;
    private int end;

    private Directory(Fd fd) {
        this.fd = fd;
        buffer = NativeMemory.zeroed(BUFFER_BYTES);
    }

    /** Null if it cannot be opened. */
    public static @Nullable Directory open(String path) {
        // With the slash, only a directory can be opened.
        Fd fd = Fd.openForReading(path + "/");
        return fd == null ? null : new Directory(fd);
    }

    /** Moves to the next entry other than "." and "..". False at the end, or if the directory has been removed. */
    public boolean next() {
        ByteBuffer bytes = buffer.bytes();
        do {
            if (next >= end) {
                next = 0;
                end = (int) Syscall.GETDENTS64.call(fd.number(), buffer.address(), BUFFER_BYTES);
                if (end <= 0) {
                    return false;
                }
            }
            entry = next;
            next += bytes.getShort(entry + LENGTH_AT);
        } while (bytes.get(entry + NAME_AT) == '.' && (name().equals(".") || name().equals("..")));
        return true;
    }

    public String name() {
        return CStrings.read(buffer.bytes(), entry + NAME_AT, next - entry - NAME_AT);
    }

    public boolean isDirectory() {
        return buffer.bytes().get(entry + TYPE_AT) == DT_DIR;
    }

    public boolean isFile() {
        return buffer.bytes().get(entry + TYPE_AT) == DT_REG;
    }

    /** Opens the entry, which is a directory. Null if that fails, or if something is mounted on it. */
    public @Nullable Directory enter() {
        Fd child = fd.openChild(nameAddress());
        return child == null ? null : new Directory(child);
    }

    /** The start of the entry's target, if it is a symbolic link that may be read. */
    public @Nullable String link() {
        try (NativeMemory target = NativeMemory.zeroed(LINK_BYTES)) {
            long length = Syscall.READLINKAT.call(fd.number(), nameAddress(), target.address(), LINK_BYTES, 0, 0);
            return length < 0 ? null : CStrings.read(target.bytes(), 0, (int) length);
        }
    }

    /** A C string by which this process can reach the entry, whatever bytes its name has. */
    public byte[] path() {
        byte[] parent = (descriptorPath() + "/").getBytes(UTF_8);
        ByteBuffer name = buffer.bytes().slice(entry + NAME_AT, next - entry - NAME_AT);
        return ByteBuffer.allocate(parent.length + name.limit())
                .put(parent)
                .put(name)
                .array();
    }

    /** A path to the directory itself. */
    public String descriptorPath() {
        return "/proc/self/fd/" + fd.number();
    }

    public int descriptor() {
        return fd.number();
    }

    private long nameAddress() {
        return buffer.address() + entry + NAME_AT;
    }

    @Override
    public void close() {
        fd.close();
        buffer.close();
    }
}
