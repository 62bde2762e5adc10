package dev.bpfjfr.agent.collector;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.libbpf.BpfObject;
import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;

/** The agent's own BPF objects, which the build compiles from {@code src/main/bpf}. */
public final class BuiltIn {
    private BuiltIn() {}

    public static BpfObject open(String name) throws BpfException {
        String resource = "/bpf/" + Architecture.current().machine() + "/" + name + ".bpf.o";
        try (InputStream in = BuiltIn.class.getResourceAsStream(resource)) {
            return new BpfObject("bpfjfr_" + name, requireNonNull(in, resource).readAllBytes());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
