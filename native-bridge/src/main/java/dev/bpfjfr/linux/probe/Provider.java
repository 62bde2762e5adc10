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

    /** The prefix of a probe's name, such as {@code kprobe}, as in bpftrace. */
    String kind();

    /** The syntax of a target, such as {@code GROUP:NAME}, for messages. A target has as many colons as this has. */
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

    /** Whether {@code probe=} accepts this kind. False for kinds that only a user's BPF object can attach to. */
    default boolean hasBuiltInProgram() {
        return true;
    }

    /** The matching targets on this machine. Throws if it does not support this kind of probe at all. */
    List<String> list(Glob pattern, Tracee tracee) throws BpfException;

    /** The arguments and the return value that a probe on this target can read. */
    Signature signature(String target) throws BpfException;

    /** Prepares a program that is not yet loaded. */
    default void prepare(BpfProgram program, String target, Tracee tracee) throws BpfException {}

    /** Attaches a loaded program. Closing {@code owner} detaches it, and so does the end of the process. */
    void attach(BpfProgram program, String target, Scope scope, Resources owner) throws BpfException;
}
