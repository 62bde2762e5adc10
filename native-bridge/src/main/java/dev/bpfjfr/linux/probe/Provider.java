package dev.bpfjfr.linux.probe;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.libbpf.BpfProgram;
import java.util.List;

/** One kind of probe. To add a kind, implement this and name it in {@link Providers}. */
public interface Provider {
    /** What a probe of this kind starts with, as in bpftrace. */
    String kind();

    /** What precedes the slash in the ELF sections of programs for this kind. */
    List<String> sections();

    /** The target that the rest of a section's name stands for. */
    default String targetOfSection(String rest) {
        return rest;
    }

    /**
     * Attaches a loaded program. Closing {@code owner} detaches it, and so does the end of the process.
     *
     * @param pid the only process of interest, or {@link PerfEvent#ANY_PROCESS}. Kinds that patch a process's code
     *     leave the others alone; for the rest, filtering is up to the program
     */
    void attach(BpfProgram program, String target, int pid, Resources owner) throws BpfException;
}
