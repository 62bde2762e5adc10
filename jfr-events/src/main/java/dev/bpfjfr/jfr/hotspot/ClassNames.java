package dev.bpfjfr.jfr.hotspot;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.ByteBuffer;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * Finds the name of a method's class by reading HotSpot's own structures. JVMTI would return the class as a JNI local
 * reference, which is no longer valid when a call through JNA returns.
 */
final class ClassNames {
    private static final List<String> FIELDS = List.of(
            "Method._constMethod",
            "ConstMethod._constants",
            "ConstantPool._pool_holder",
            "Klass._name",
            "Symbol._length",
            "Symbol._body");
    private static final int POINTERS = 4;

    private final OwnProcess process = new OwnProcess();
    private final long[] offsets = VmStructs.locate(FIELDS);

    /** The address of the HotSpot {@code Method} that a {@code jmethodID} currently points to. */
    long methodAt(long id) {
        return process.word(id);
    }

    /** The name of the class that declares the method, or null if it has been unloaded. */
    @Nullable
    String holderOf(long method) {
        long at = method;
        for (int i = 0; i < POINTERS && at != 0; i++) {
            at = process.word(at + offsets[i]);
        }
        int length = at == 0 ? 0 : (char) process.word(at + offsets[POINTERS]);
        if (length == 0) {
            return null;
        }
        ByteBuffer name = ByteBuffer.allocate(length + Long.BYTES).order(LITTLE_ENDIAN);
        while (name.position() < length) {
            name.putLong(process.word(at + offsets[POINTERS + 1] + name.position()));
        }
        return new String(name.array(), 0, length, UTF_8).replace('/', '.');
    }
}
