package dev.bpfjfr.linux.btf;

import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.lang.ref.WeakReference;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** The running kernel's own type information. */
public final class KernelBtf {
    public static final String PATH = "/sys/kernel/btf/vmlinux";

    private static final String TRACEPOINT_PREFIX = "btf_trace_";

    /** A weak cache: the BTF takes megabytes of the application's heap, so the next GC may free it. */
    private static WeakReference<@Nullable Btf> recent = new WeakReference<>(null);

    private KernelBtf() {}

    public static synchronized Btf read() throws BpfException {
        Btf btf = recent.get();
        try {
            btf = btf != null ? btf : Btf.parse(Files.readAllBytes(Path.of(PATH)));
            recent = new WeakReference<>(btf);
            return btf;
        } catch (IOException e) {
            throw new BpfException(
                    "read the kernel's BTF",
                    PATH + " is missing or unreadable",
                    "Use a kernel built with CONFIG_DEBUG_INFO_BTF, and mount sysfs on /sys.");
        } catch (BtfFormatException e) {
            throw new BpfException("read the kernel's BTF", String.valueOf(e.getMessage()), "Upgrade bpfjfr.");
        }
    }

    /** The names of the kernel's functions that have type information. */
    public static List<String> functions() throws BpfException {
        return read().all(BtfType.Func.class).map(BtfType.Func::name).toList();
    }

    /** The tracepoints that raw and BTF-typed programs can attach to. */
    public static List<String> rawTracepoints() throws BpfException {

        return read().all(BtfType.Alias.class)
                .map(BtfType.Alias::name)
                .filter(name -> name.startsWith(TRACEPOINT_PREFIX))
                .map(name -> name.substring(TRACEPOINT_PREFIX.length()))
                .toList();
    }

    /** {@link Signature#UNKNOWN} if the kernel does not describe the function. */
    public static Signature function(String name) {
        return signature(name, 0, Signature.UNKNOWN);
    }

    /**
     * A tracepoint without BTF gets no arguments, because the kernel rejects a program that reads past the last one.
     */
    public static Signature rawTracepoint(String name) {
        return signature(TRACEPOINT_PREFIX + name, 1, Signature.NONE).atEntry();
    }

    private static Signature signature(String name, int firstParameter, Signature otherwise) {
        try {
            Btf btf = read();
            for (int id : btf.find(name).toArray()) {
                BtfType type = btf.resolve(id);
                int prototype = type instanceof BtfType.Func function ? function.prototype() : 0;
                prototype =
                        firstParameter > 0 && type instanceof BtfType.Pointer pointer ? pointer.target() : prototype;
                if (btf.resolve(prototype) instanceof BtfType.Prototype found) {
                    return Signature.of(btf, found, firstParameter);
                }
            }
            return otherwise;
        } catch (BpfException | BtfFormatException e) {
            return otherwise;
        }
    }
}
