package dev.bpfjfr.linux.btf;

import dev.bpfjfr.linux.BpfException;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;

/** The running kernel's own type information. */
public final class KernelBtf {
    private static final String PATH = "/sys/kernel/btf/vmlinux";

    private KernelBtf() {}

    public static Btf read() throws BpfException {
        try {
            return Btf.parse(Files.readAllBytes(Path.of(PATH)));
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
        String prefix = "btf_trace_";
        return read().all(BtfType.Alias.class)
                .map(BtfType.Alias::name)
                .filter(name -> name.startsWith(prefix))
                .map(name -> name.substring(prefix.length()))
                .toList();
    }
}
