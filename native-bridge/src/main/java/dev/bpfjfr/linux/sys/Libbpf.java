package dev.bpfjfr.linux.sys;

import com.sun.jna.Callback;
import com.sun.jna.CallbackReference;
import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;
import com.sun.jna.Pointer;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import java.nio.ByteBuffer;
import java.util.List;
import java.util.function.LongSupplier;
import org.jspecify.annotations.Nullable;

/** The C functions of libbpf, under their own names. Call {@link #load()} first. Pointers are {@code long}. */
public final class Libbpf {
    private static final int LEVEL_WARN = 0;
    private static final int MAX_MESSAGE = 1024;
    private static final ThreadLocal<List<String>> WARNINGS = new ThreadLocal<>();
    private static final Printer PRINTER = Libbpf::print;

    /** Kept because JNA unloads a library that is no longer referenced. */
    private static volatile @Nullable NativeLibrary library;

    /** {@code libbpf_print_fn_t}. A {@code va_list} argument is a pointer on both architectures. */
    public interface Printer extends Callback {
        int invoke(int level, long format, long arguments);
    }

    private Libbpf() {}

    /** Loads the library if need be, and returns its version. */
    public static synchronized String load() throws BpfException {
        if (library == null) {
            NativeLibrary opened = LibbpfLoader.load();
            Native.register(Libbpf.class, opened);
            library = opened;
        }
        return libbpf_version_string();
    }

    /** Unlike {@link #load()}, this neither waits for a load in progress nor tries again. */
    public static boolean isLoaded() {
        return library != null;
    }

    /**
     * Runs a call, and collects libbpf's warnings in {@code warnings} instead of printing them. libbpf's print callback
     * is global, so it is restored afterwards in case the application uses libbpf too.
     */
    public static synchronized long capturing(List<String> warnings, LongSupplier call) {
        WARNINGS.set(warnings);
        long previous = libbpf_set_print(Pointer.nativeValue(CallbackReference.getFunctionPointer(PRINTER)));
        try {
            return call.getAsLong();
        } finally {
            libbpf_set_print(previous);
            WARNINGS.remove();
        }
    }

    /** The pointer that a call has just returned, or the negated errno in place of NULL. */
    public static long orError(long pointer) {
        return pointer != 0 ? pointer : -Math.max(1, Native.getLastError());
    }

    private static int print(int level, long format, long arguments) {
        List<String> warnings = WARNINGS.get();
        if (level == LEVEL_WARN && warnings != null) {
            byte[] text = new byte[MAX_MESSAGE];
            Libc.vsnprintf(text, text.length, format, arguments);
            warnings.add(CStrings.read(ByteBuffer.wrap(text), 0, text.length).strip());
        }
        return 0;
    }

    private static native long libbpf_set_print(long printer);

    private static native String libbpf_version_string();

    public static native int bpf_prog_query_opts(int target, int attachType, long options);

    public static native int bpf_obj_get(byte[] path);

    public static native long bpf_object__open_mem(long buffer, long size, long options);

    public static native int bpf_object__load(long object);

    public static native void bpf_object__close(long object);

    public static native long bpf_object__btf(long object);

    public static native long btf__raw_data(long btf, int[] size);

    public static native long bpf_object__next_program(long object, long previous);

    public static native long bpf_object__next_map(long object, long previous);

    public static native long bpf_object__find_map_by_name(long object, String name);

    public static native String bpf_program__name(long program);

    public static native String bpf_program__section_name(long program);

    public static native int bpf_program__fd(long program);

    /** A C bool. JNA would read a Java boolean from all 32 bits, of which the ABI defines only 8. */
    public static native byte bpf_program__autoload(long program);

    public static native int bpf_program__set_autoload(long program, boolean autoload);

    public static native long bpf_program__attach(long program);

    public static native long bpf_program__attach_usdt(
            long program, int pid, String binary, String provider, String name, long options);

    public static native int bpf_program__type(long program);

    public static native int bpf_program__set_type(long program, int type);

    public static native int bpf_program__set_attach_target(long program, int programFd, String function);

    public static native long bpf_program__insns(long program);

    public static native long bpf_program__insn_cnt(long program);

    public static native int bpf_link__fd(long link);

    public static native int bpf_link__destroy(long link);

    public static native String bpf_map__name(long map);

    public static native int bpf_map__type(long map);

    public static native int bpf_map__fd(long map);

    public static native int bpf_map__key_size(long map);

    public static native int bpf_map__value_size(long map);

    public static native int bpf_map__max_entries(long map);

    public static native int bpf_map__set_max_entries(long map, int entries);

    public static native int bpf_map__set_value_size(long map, int size);

    public static native int bpf_map__btf_key_type_id(long map);

    public static native int bpf_map__btf_value_type_id(long map);

    public static native int bpf_map__reuse_fd(long map, int fd);

    public static native int bpf_map__set_pin_path(long map, long path);

    public static native long bpf_map__initial_value(long map, long[] size);
}
