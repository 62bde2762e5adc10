package dev.bpfjfr.linux.proc;

import dev.bpfjfr.linux.KernelFiles;
import java.util.List;

/** TCP's counters for a process's network namespace. Each is 0 if it cannot be read. */
public final class NetworkCounters {
    private NetworkCounters() {}

    /** @param process its directory in /proc */
    public static long listenOverflows(String process) {
        return value(KernelFiles.lines(process + "/net/netstat"), "TcpExt:", "ListenOverflows");
    }

    public static long retransmits(String process) {
        return value(KernelFiles.lines(process + "/net/snmp"), "Tcp:", "RetransSegs");
    }

    /** The files have pairs of lines: the names of a group's counters, and their values. */
    private static long value(List<String> file, String group, String counter) {
        List<String> lines =
                file.stream().filter(line -> line.startsWith(group)).toList();
        int index = lines.size() < 2 ? -1 : List.of(lines.get(0).split(" ", -1)).indexOf(counter);
        return index < 0 ? 0 : Long.parseLong(lines.get(1).split(" ", -1)[index]);
    }
}
