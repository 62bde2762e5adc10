package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Glob;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.btf.Signature;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import dev.bpfjfr.linux.process.Tracee;
import java.util.List;

/** One kind of probe. To add a kind, implement this and name it in {@link Providers}. */
public interface Provider {
    /** What a program gets as its context, which also decides its type. */
    enum Context {
        REGISTERS(2),
        USDT(2),
        TRACEPOINT_RECORD(5),
        SAMPLE(7),
        RAW_ARGUMENTS(17),
        TYPED_ARGUMENTS(26);

        /** The {@code enum bpf_prog_type} of such programs. */
        public final int programType;

        Context(int programType) {
            this.programType = programType;
        }
    }

    /** What a probe of this kind starts with, as in bpftrace. */
    String kind();

    /** What follows the kind, for messages. A target has as many colons as this. */
    String targetSyntax();

    Context context();

    /** What precedes the slash in the ELF sections of programs for this kind. */
    default List<String> sections() {
        return List.of(kind());
    }

    /** The target that the rest of a section's name stands for. */
    default String targetOfSection(String rest) {
        return rest;
    }

    /** Whether {@code probe=} takes this kind. Those that only objects use give false. */
    default boolean hasBuiltInProgram() {
        return true;
    }

    /** The targets here that match. Throws if this machine has no probes of this kind at all. */
    List<String> list(Glob pattern, Tracee tracee) throws BpfException;

    /** Which values the probe has. */
    Signature signature(String target) throws BpfException;

    /** Readies a program that is not yet loaded. */
    default void prepare(BpfProgram program, String target, Tracee tracee) throws BpfException {}

    /** Attaches a loaded program. Closing {@code owner} detaches it, and so does the end of the process. */
    void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException;
}
