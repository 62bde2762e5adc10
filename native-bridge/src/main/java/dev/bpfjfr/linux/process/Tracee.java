package dev.bpfjfr.linux.process;

import dev.bpfjfr.linux.PidNamespace;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A JVM that is traced: this process, or another. */
public sealed interface Tracee permits ThisProcess, OtherProcess {
    static Tracee self() {
        return new ThisProcess();
    }

    /** Its pid in this process's PID namespace, as system calls and perf records use it. */
    int pid();

    /** Its pid in its own PID namespace, as JFR events show it. */
    int localPid();

    /** A path to one of its files under /proc. */
    String proc(String file);

    /** The inode of its PID namespace. */
    long namespace();

    /** Its threads, by their ids in this process's PID namespace. */
    List<Integer> threads();

    /**
     * A path by which this process can open a regular file in the tracee's file system.
     *
     * @param mapping the address range at which the tracee has the file mapped, or null
     */
    Path openablePath(Path file, @Nullable String mapping) throws IOException;

    default boolean isSelf() {
        return this instanceof ThisProcess;
    }

    /** Whether its process and thread ids mean the same in this process. */
    default boolean sharesNamespace() {
        return namespace() == PidNamespace.inode();
    }
}
