package dev.bpfjfr.jfr.hotspot;

import com.sun.jna.JNIEnv;
import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.bpfjfr.jfr.hotspot.unwind.Unwinder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.function.Supplier;

/** Takes stack traces through JVMTI. Any thread may use it. */
final class Jvmti {
    private static final int VERSION_1_2 = 0x30010200;
    private static final long CAN_GET_LINE_NUMBERS = 1 << 12;
    private static final int MAX_METHODS = 8192;
    private static final Map<String, Object> WITH_OBJECTS = Map.of(Library.OPTION_ALLOW_OBJECTS, true);

    /** Positions in the JNI and JVMTI function tables, counted from 1 as in the JVMTI specification. */
    private static final int GET_ENV = 7;

    private static final int GET_JAVA_VM = 220;
    private static final int DEALLOCATE = 47;
    private static final int GET_METHOD_NAME = 64;
    private static final int GET_LINE_NUMBER_TABLE = 70;
    private static final int GET_STACK_TRACE = 104;
    private static final int ADD_CAPABILITIES = 142;

    /** @param lines line numbers, keyed by the bytecode index at which each line starts */
    private record Method(String name, NavigableMap<Long, Integer> lines) {
        int lineAt(long location) {
            Map.Entry<Long, Integer> line = lines.floorEntry(location);
            return line == null ? 0 : line.getValue();
        }
    }

    /** The cache key. A redefined method keeps its {@code jmethodID}, but gets a new address and new line numbers. */
    private record Version(long id, long address) {}

    private final Map<Version, Method> methods = new HashMap<>();
    private final ClassNames classNames = new ClassNames();
    private final Pointer environment;

    Jvmti() {
        long[] found = new long[1];
        // JNA can pass this thread's JNIEnv to a function, but has no getter for it. labs(3) returns a positive
        // argument unchanged, and so yields the pointer.
        Pointer jni = (Pointer) NativeLibrary.getProcess()
                .getFunction("labs")
                .invoke(Pointer.class, new Object[] {JNIEnv.CURRENT}, WITH_OBJECTS);
        if (!call(jni, GET_JAVA_VM, (Object) found) || !call(new Pointer(found[0]), GET_ENV, found, VERSION_1_2)) {
            throw new UnsupportedOperationException("this JVM has no JVMTI");
        }
        environment = new Pointer(found[0]);
        call(environment, ADD_CAPABILITIES, (Object) new long[] {CAN_GET_LINE_NUMBERS, 0});
    }

    private static boolean call(Pointer self, int position, Object... arguments) {
        Object[] all = new Object[arguments.length + 1];
        all[0] = self;
        System.arraycopy(arguments, 0, all, 1, arguments.length);
        Pointer function = self.getPointer(0).getPointer((position - 1L) * Long.BYTES);
        return (Integer) com.sun.jna.Function.getFunction(function).invoke(int.class, all, WITH_OBJECTS) == 0;
    }

    Supplier<List<String>> stackOf(Thread thread) {
        long[] frames = new long[2 * StackTraces.MAX_FRAMES];
        int[] count = new int[1];
        boolean taken = call(environment, GET_STACK_TRACE, thread, 0, StackTraces.MAX_FRAMES, frames, count);
        return () -> name(frames, taken ? count[0] : 0);
    }

    private synchronized List<String> name(long[] frames, int count) {
        if (methods.size() > MAX_METHODS) {
            methods.clear();
        }
        List<String> names = new ArrayList<>();
        for (int i = 0; i < 2 * count; i += 2) {
            Method method =
                    methods.computeIfAbsent(new Version(frames[i], classNames.methodAt(frames[i])), this::describe);
            // Like Java's own stack traces, leave out the hidden classes behind lambdas and method handles.
            if (!method.name.contains("+0x")) {
                names.add(Unwinder.frame(method.name, method.lineAt(frames[i + 1])));
            }
        }
        return names;
    }

    private Method describe(Version method) {
        String type = classNames.holderOf(method.address);
        long[] out = new long[1];
        if (type == null || !call(environment, GET_METHOD_NAME, method.id, out, 0L, 0L)) {
            return new Method("[unloaded]", new TreeMap<>());
        }
        String name = new Pointer(out[0]).getString(0, "UTF-8");
        call(environment, DEALLOCATE, out[0]);
        int[] count = new int[1];
        NavigableMap<Long, Integer> lines = new TreeMap<>();
        if (call(environment, GET_LINE_NUMBER_TABLE, method.id, count, out) && count[0] > 0) {
            long[] table = new Pointer(out[0]).getLongArray(0, 2 * count[0]);
            for (int i = 0; i < table.length; i += 2) {
                lines.put(table[i], (int) table[i + 1]);
            }
            call(environment, DEALLOCATE, out[0]);
        }
        return new Method(type + "." + name, lines);
    }
}
