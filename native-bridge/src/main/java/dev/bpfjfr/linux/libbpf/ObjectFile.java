package dev.bpfjfr.linux.libbpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.AccessDeniedException;
import java.nio.file.Files;
import java.nio.file.NoSuchFileException;
import java.nio.file.Path;

/** Reads an object file and checks its ELF header, so that common mistakes get a clearer message than libbpf's. */
public final class ObjectFile {
    private static final int MAX_SIZE = 64 << 20;
    private static final int HEADER_SIZE = 64;
    private static final int ELF_MAGIC = 0x464c457f;
    private static final short EM_BPF = 247;
    private static final String COMPILE = "Compile it with 'clang -O2 -g -target bpf -c'.";

    private ObjectFile() {}

    public static byte[] read(Path path) throws BpfException {
        byte[] bytes = content(path);
        ByteBuffer elf = ByteBuffer.wrap(bytes).order(LITTLE_ENDIAN);
        if (bytes.length < Integer.BYTES || elf.getInt(0) != ELF_MAGIC) {
            throw failure(path, bytes.length == 0 ? "it is empty" : "it is not an ELF file", COMPILE);
        }
        if (bytes.length >= HEADER_SIZE && elf.getShort(18) != EM_BPF) {
            throw failure(path, "it is an ELF file, but not for little-endian BPF", COMPILE);
        }
        // The section table comes last in the file.
        if (bytes.length < HEADER_SIZE || elf.getLong(40) > bytes.length - (long) elf.getChar(58) * elf.getChar(60)) {
            throw failure(path, "it is truncated after " + bytes.length + " bytes", "Copy or build it again.");
        }
        return bytes;
    }

    /** Checks a file that another program, such as clang, is going to read. */
    public static void requireReadable(Path path) throws BpfException {
        content(path);
    }

    private static byte[] content(Path path) throws BpfException {
        try {
            // Reading a pipe or a device might never end.
            if (Files.exists(path) && !Files.isRegularFile(path)) {
                throw failure(path, "it is not a regular file", "Name the file itself.");
            } else if (Files.size(path) > MAX_SIZE) {
                throw failure(path, "it is larger than 64 MiB", "Strip it with 'llvm-strip -g'.");
            }
            return Files.readAllBytes(path);
        } catch (NoSuchFileException e) {
            String base = path.isAbsolute()
                    ? ""
                    : ", which is relative to " + Path.of("").toAbsolutePath();
            throw failure(path, "there is no such file", "Check the path" + base + ".");
        } catch (AccessDeniedException e) {
            throw failure(path, "permission denied", "Let this user read it.");
        } catch (IOException e) {
            throw failure(path, String.valueOf(e.getMessage()), "Check the path.");
        }
    }

    private static BpfException failure(Path path, String cause, String remedy) {
        return new BpfException("read " + path, cause, remedy);
    }
}
