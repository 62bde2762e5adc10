package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.PidNamespace;
import dev.bpfjfr.linux.fs.Directory;
import dev.bpfjfr.linux.sys.Syscall;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * Finds the pids of the processes that hold programs, by a descriptor of the program, of its link or of its perf event.
 * This process is left out, as it opens every program to read it.
 */
public final class HolderSearch implements Search {
    private static final int DESCRIPTORS_PER_STEP = 64;
    private static final int MAX_CANDIDATES = 1 << 14;

    /** A process with more is most likely a server, whose sockets would take all the time. */
    private static final int MAX_DESCRIPTORS_PER_PROCESS = 8192;

    private record Candidate(int pid, int fd, boolean perfEvent, int programId) {}

    private final int self = (int) Syscall.GETPID.call();
    private final Set<Integer> programs;
    private final Sink<Integer> sink;
    private final Deque<Candidate> candidates = new ArrayDeque<>();
    private final Set<Integer> heldByProcess = new HashSet<>();
    private @Nullable Directory processes = PidNamespace.ownsProc() ? Directory.open("/proc") : null;
    private @Nullable Directory descriptors;
    private int pid;
    private int descriptorsRead;

    public HolderSearch(Set<Integer> programs, Sink<Integer> sink) {
        this.programs = programs;
        this.sink = sink;
    }

    @Override
    public boolean step() {
        if (descriptors != null) {
            readDescriptors(descriptors);
        } else if (processes != null) {
            nextProcess(processes);
        } else if (!candidates.isEmpty()) {
            // A tool that lists programs holds each for a moment, so a descriptor counts only if it is still there.
            Candidate held = candidates.remove();
            if (programOf(held.pid, held.fd, held.perfEvent) == held.programId) {
                sink.found(held.programId, held.pid);
            }
        }
        return processes != null || !candidates.isEmpty();
    }

    private void nextProcess(Directory proc) {
        if (!proc.next() || candidates.size() >= MAX_CANDIDATES) {
            proc.close();
            processes = null;
        } else if (Character.isDigit(proc.name().charAt(0))) {
            pid = Integer.parseInt(proc.name());
            descriptorsRead = 0;
            heldByProcess.clear();
            descriptors = pid == self ? null : Directory.open("/proc/" + pid + "/fd");
        }
    }

    private void readDescriptors(Directory fds) {
        for (int i = 0; i < DESCRIPTORS_PER_STEP; i++) {
            if (descriptorsRead++ >= MAX_DESCRIPTORS_PER_PROCESS || !fds.next()) {
                fds.close();
                descriptors = null;
                return;
            }
            String target = String.valueOf(fds.link());
            boolean perfEvent = target.equals("anon_inode:[perf_event]");
            if (perfEvent || (target.startsWith("anon_inode:bpf") && !target.endsWith("map"))) {
                int fd = Integer.parseInt(fds.name());
                int id = programOf(pid, fd, perfEvent);
                if (programs.contains(id) && heldByProcess.add(id)) {
                    candidates.add(new Candidate(pid, fd, perfEvent, id));
                }
            }
        }
    }

    private static int programOf(int pid, int fd, boolean perfEvent) {
        return perfEvent ? PerfAttachments.programOf(pid, fd) : HostPrograms.idBehind(Integer.toString(pid), fd);
    }

    /** Other PID namespaces, and processes that may not be read, may have more. */
    @Override
    public boolean isComplete() {
        return false;
    }

    @Override
    public void close() {
        if (descriptors != null) {
            descriptors.close();
        }
        if (processes != null) {
            processes.close();
        }
    }
}
