package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.lang.invoke.MethodHandle;
import java.lang.invoke.MethodHandles;
import java.lang.invoke.MethodType;
import java.nio.ByteBuffer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A file of /proc that is read again and again. A {@code FileChannel} would be closed by an interrupt. The public methods
 * of {@code RandomAccessFile} are traced by JFR, and in JDK 21 start a spare carrier for a virtual thread. So this calls
 * the native methods behind those. One thread at a time may use it.
 */
public final class ProcFile implements AutoCloseable {
    /** Opens such files. */
    public static final class Opener {
        private final MethodHandle seek;
        private final MethodHandle read;

        public Opener(JdkAccess jdk) throws ReflectiveOperationException {
            Class<?> type = RandomAccessFile.class;
            MethodHandles.Lookup lookup = jdk.lookupIn(type.getModule(), type.getName());
            MethodType reading = MethodType.methodType(int.class, byte[].class, int.class, int.class);
            seek = lookup.findVirtual(type, "seek0", MethodType.methodType(void.class, long.class));
            boolean isWrapped = Stream.of(type.getDeclaredMethods())
                    .anyMatch(method -> method.getName().equals("readBytes0"));
            read = lookup.findVirtual(type, isWrapped ? "readBytes0" : "readBytes", reading);
        }

        /** Null if it cannot be opened. */
        public @Nullable ProcFile open(String path) {
            try {
                return new ProcFile(this, new RandomAccessFile(path, "r"));
            } catch (IOException e) {
                return null;
            }
        }
    }

    private final Opener calls;
    private final RandomAccessFile file;

    private ProcFile(Opener calls, RandomAccessFile file) {
        this.calls = calls;
        this.file = file;
    }

    /** Returns how many bytes it has read; 0 after an error, as when the thread has ended or the address is not mapped. */
    public int read(long position, byte[] bytes) {
        try {
            calls.seek.invokeExact(file, position);
            return Math.max(0, (int) calls.read.invokeExact(file, bytes, 0, bytes.length));
        } catch (RuntimeException | Error e) {
            throw e;
        } catch (Throwable e) {
            return 0;
        }
    }

    /** For /proc/self/mem. 0 if the address is not mapped. */
    long word(long address) {
        byte[] word = new byte[Long.BYTES];
        return read(address, word) == word.length
                ? ByteBuffer.wrap(word).order(LITTLE_ENDIAN).getLong()
                : 0;
    }

    @Override
    public void close() {
        try {
            file.close();
        } catch (IOException e) {
            // Nothing was written, and the descriptor is gone all the same.
        }
    }
}
