package dev.bpfjfr.agent.jvm.attach;

import dev.bpfjfr.agent.jvm.recording.CollectorProgress;
import dev.bpfjfr.linux.KernelFiles;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/**
 * Watches, in /proc, the threads that carry the records of {@code attach}: the command's, and the one in this JVM that
 * reads them. A command outside this PID namespace shows only in the latter, as what it sends wakes that.
 */
final class CommandProgress implements CollectorProgress {
    private final int commandPid;
    private final String readerStatus = "/proc/" + KernelFiles.link("/proc/thread-self") + "/status";
    private long switches;

    /**
     * Call it on the thread that reads the records.
     *
     * @param commandPid 0 if it is outside this PID namespace
     */
    CommandProgress(int commandPid) {
        this.commandPid = commandPid;
    }

    @Override
    public synchronized boolean isWorking() {
        List<Map<String, String>> threads = new ArrayList<>(List.of(KernelFiles.fields(readerStatus)));
        String tasks = "/proc/" + commandPid + "/task/";
        for (String tid : KernelFiles.names(tasks)) {
            Map<String, String> status = KernelFiles.fields(tasks + tid + "/status");
            // The others are its JVM's own, which tick whether or not the collector does.
            if (status.getOrDefault("Name", "").startsWith("bpfjfr-")) {
                threads.add(status);
            }
        }
        long before = switches;
        switches = threads.stream()
                .mapToLong(status -> Long.parseLong(status.getOrDefault("voluntary_ctxt_switches", "0")))
                .sum();
        return switches != before
                || threads.stream()
                        .anyMatch(status -> status.getOrDefault("State", "").startsWith("R"));
    }

    @Override
    public String name() {
        return "the collector in the 'attach' command" + (commandPid > 0 ? " (pid " + commandPid + ")" : "");
    }
}
