package dev.bpfjfr.collector.attach;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.protocol.wire.Handshake;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Finds the agent's attach listener in a JVM, loading the agent first if there is none, and passes it a socket. */
final class AttachConnector {
    private static final Pattern MARKER =
            Pattern.compile("/memfd:" + Handshake.LISTENER_MARKER + "(\\d{1,9}) \\(deleted\\)");
    private static final Duration TIMEOUT = Duration.ofSeconds(10);

    private final OtherProcess jvm;
    private final Consumer<String> say;

    AttachConnector(OtherProcess jvm, Consumer<String> say) {
        this.say = say;
        this.jvm = jvm;
    }

    /** Returns this side's end of the session. */
    UnixSocket connect(Path jar) throws BpfException, IOException, InterruptedException {
        int number = findListener();
        if (number < 0 && !isSettingUp()) {
            new Injector(jvm).inject(jar, new DeoptimizationNotice(jvm, say));
        }
        for (long deadline = System.nanoTime() + TIMEOUT.toNanos(); number < 0; number = findListener()) {
            if (System.nanoTime() - deadline > 0 || !jvm.isSameProgram()) {
                throw jvm.failure("the agent in it did not start", "Its standard error says why.");
            }
            Thread.sleep(20);
        }
        List<UnixSocket> ends = UnixSocket.pair();
        try (UnixSocket listener = new UnixSocket(jvm.copyDescriptor(number));
                UnixSocket theirs = ends.get(1)) {
            // Any descriptor could be behind that number, such as a connection to a daemon that trusts root.
            if (listener.peerPid() != jvm.pid() || !jvm.isSameProgram()) {
                ends.get(0).close();
                throw jvm.failure("the socket that it offers is not its own", "Check the pid.");
            }
            listener.setWriteTimeout(TIMEOUT).passWithNextWrite(theirs.number());
            listener.output().write(0);
        }
        return ends.get(0);
    }

    private int findListener() {
        for (String fd : KernelFiles.names(jvm.proc("fd"))) {
            Matcher marker = MARKER.matcher(String.valueOf(KernelFiles.link(jvm.proc("fd/" + fd))));
            if (marker.matches()) {
                return Integer.parseInt(marker.group(1));
            }
        }
        return -1;
    }

    /** An agent from the command line opens its listener a moment after the JVM starts. */
    private boolean isSettingUp() {
        return JvmProcess.threadNames(jvm.proc("task")).contains(JvmProcess.SET_UP_THREAD);
    }
}
