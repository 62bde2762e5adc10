package dev.bpfjfr.collector.core;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.BpfAccess;
import dev.bpfjfr.linux.libbpf.BpfObject;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.probe.Providers;
import dev.bpfjfr.linux.probe.Scope;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.sys.Libbpf;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import org.jspecify.annotations.Nullable;

/** The agent's own BPF objects, which the build compiles from {@code src/main/bpf}. */
public final class BuiltIn {
    private BuiltIn() {}

    public static BpfObject open(String name) throws BpfException {
        return open(name, name);
    }

    /** For an object that has several builds. */
    public static BpfObject open(String name, String build) throws BpfException {
        return new BpfObject("bpfjfr_" + name, read(build));
    }

    /** Null unless this process may not use BPF at all. */
    public static @Nullable BpfException refusal() {
        return BpfAccess.refusal();
    }

    /** Loads the native library now, which {@link #open} would otherwise do. */
    public static void loadLibbpf() throws BpfException {
        Libbpf.load();
    }

    /** The ELF file for this machine. */
    public static byte[] read(String name) {
        String resource = "/bpf/" + Architecture.current().machine() + "/" + name + ".bpf.o";
        try (InputStream in = BuiltIn.class.getResourceAsStream(resource)) {
            return requireNonNull(in, resource).readAllBytes();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Attaches a program to the kernel hook that its section names. The program itself filters by process. */
    public static void attach(BpfProgram program, Tracee tracee, Resources owner) throws BpfException {
        Providers.ofSection(program).attach(program, Scope.host(tracee), owner);
    }
}
