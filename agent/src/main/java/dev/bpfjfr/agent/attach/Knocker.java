package dev.bpfjfr.agent.attach;

import dev.bpfjfr.agent.seam.Session;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.UnixSocket;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the door of the agent in a JVM, loading the agent first if there is none, and passes a socket through it. */
final class Knocker {
    private static final Pattern SIGN = Pattern.compile("/memfd:" + Session.DOOR_SIGN + "(\\d{1,9}) \\(deleted\\)");
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    private final OtherProcess jvm;

    Knocker(OtherProcess jvm) {
        this.jvm = jvm;
    }

    /** Returns this side's end of the session. */
    UnixSocket knock(Path jar) throws BpfException, IOException, InterruptedException {
        int number = findDoor();
        if (number < 0 && !isSettingUp()) {
            new Injector(jvm).inject(jar);
        }
        for (long deadline = System.nanoTime() + PATIENCE.toNanos(); number < 0; number = findDoor()) {
            if (System.nanoTime() - deadline > 0 || !jvm.isUnchanged()) {
                throw jvm.failure("the agent in it did not start", "Its standard error says why.");
            }
            Thread.sleep(20);
        }
        List<UnixSocket> ends = UnixSocket.pair();
        try (UnixSocket door = new UnixSocket(jvm.copyDescriptor(number));
                UnixSocket theirs = ends.get(1)) {
            // Any descriptor could be behind that number, such as a connection to a daemon that trusts root.
            if (door.peerPid() != jvm.pid() || !jvm.isUnchanged()) {
                ends.get(0).close();
                throw jvm.failure("the socket that it offers is not its own", "Check the pid.");
            }
            door.limitWrites(PATIENCE).passWithNextWrite(theirs.number());
            door.output().write(0);
        }
        return ends.get(0);
    }

    private int findDoor() {
        for (String fd : KernelFiles.names(jvm.proc("fd"))) {
            Matcher sign = SIGN.matcher(String.valueOf(KernelFiles.link(jvm.proc("fd/" + fd))));
            if (sign.matches()) {
                return Integer.parseInt(sign.group(1));
            }
        }
        return -1;
    }

    /** An agent from the command line opens its door a moment after the JVM starts. */
    private boolean isSettingUp() {
        return KernelFiles.names(jvm.proc("task")).stream()
                .anyMatch(tid -> "bpfjfr-setup".equals(KernelFiles.text(jvm.proc("task/" + tid + "/comm"))));
    }
}
