package dev.bpfjfr.linux.sys;

import com.sun.jna.Native;
import com.sun.jna.NativeLibrary;

/** The few C library functions in use. All exist in both glibc and musl. Pointers are passed as {@code long}. */
final class Libc {
    static {
        Native.register(Libc.class, NativeLibrary.getProcess());
    }

    private Libc() {}

    /** Variadic in C, but Linux passes variadic integers like fixed ones on both architectures. */
    static native long syscall(long number, long a, long b, long c, long d, long e, long f);

    static native long calloc(long count, long size);

    static native void free(long address);

    static native int vsnprintf(byte[] buffer, long size, long format, long arguments);

    static native int getpagesize();
}
