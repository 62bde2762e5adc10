package dev.bpfjfr.collector.attach;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.Fd;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/**
 * Loads the agent into a running JVM, through HotSpot's attach socket. The JDK's own client would follow links in the
 * JVM's /tmp with our privileges, and signal any process that it is given.
 */
final class Injector {
    private static final Duration TIMEOUT = Duration.ofSeconds(60);
    private static final Duration LISTENER_TIMEOUT = Duration.ofSeconds(10);
    private static final int SIGQUIT = 3;
    private static final int OWNER_READS = 0b100_000_000;
    private static final int MAX_ANSWER = 4096;
    private static final String TMP = "/tmp";
    private static final String START_WITH_AGENT =
            "Start it with -javaagent:bpfjfr.jar, which needs no privileges, and attach again.";

    private final OtherProcess jvm;

    Injector(OtherProcess jvm) {
        this.jvm = jvm;
    }

    void inject(Path jar, DeoptimizationNotice notice) throws BpfException, InterruptedException {
        List<String> maps = KernelFiles.lines(jvm.proc("maps"));
        if (!JvmProcess.hasLibjvm(maps)) {
            throw jvm.failure("it is not a HotSpot JVM", "Check the pid.");
        }
        notice.giveIfDue(maps);
        boolean signalIsSafe = signalIsSafe();
        try {
            byte[] source = Files.readAllBytes(jar);
            jvm.asItsUser(() -> load(source, signalIsSafe));
        } catch (IOException e) {
            throw jvm.failure(
                    "the agent could not be handed over: " + e.getMessage(),
                    "It needs a /tmp that it can write to. Or s" + START_WITH_AGENT.substring(1));
        }
    }

    /** A JVM that is still starting would die of SIGQUIT, and one that will not listen would print its threads. */
    private boolean signalIsSafe() {
        long caught =
                Long.parseUnsignedLong(KernelFiles.fields(jvm.proc("status")).getOrDefault("SigCgt", "0"), 16);
        String flags = KernelFiles.text(jvm.proc("cmdline")) + KernelFiles.text(jvm.proc("environ"));
        return (caught & 1L << (SIGQUIT - 1)) != 0 && !flags.contains("-XX:+DisableAttachMechanism");
    }

    private @Nullable Void load(byte[] jar, boolean signalIsSafe) throws IOException, BpfException {
        String copy = "bpfjfr-" + UUID.randomUUID() + ".jar";
        try (Resources owner = new Resources();
                Resources ifRefused = new Resources()) {
            UnixSocket socket = owner.own(connect(signalIsSafe));
            Fd file = owner.own(jvm.open(TMP + "/" + copy, OtherProcess.O_CREATE_NEW, OWNER_READS));
            ifRefused.own(() -> jvm.delete(TMP, copy));
            file.writeAll(jar);
            String path = TMP + "/" + copy;
            String request = String.join("\0", "1", "load", "instrument", "false", path + "=attach:" + path, "");
            socket.output().write(request.getBytes(UTF_8));
            checkAnswer(new String(socket.input().readNBytes(MAX_ANSWER), UTF_8));
            // The jar is on the class path now, where a missing file would break whoever lists resources.
            ifRefused.transfer();
            return null;
        }
    }

    private UnixSocket connect(boolean signalIsSafe) throws IOException, BpfException {
        UnixSocket socket = tryToConnect();
        if (socket != null) {
            return socket;
        } else if (!signalIsSafe) {
            throw jvm.failure("it takes no attach requests, or is still starting", START_WITH_AGENT);
        }
        // HotSpot starts to listen when it gets SIGQUIT and finds this file.
        String trigger = ".attach_pid" + jvm.localPid();
        jvm.delete(TMP, trigger);
        try (Fd file = jvm.open(TMP + "/" + trigger, OtherProcess.O_CREATE_NEW, OWNER_READS)) {
            jvm.signal(SIGQUIT);
            for (long deadline = System.nanoTime() + LISTENER_TIMEOUT.toNanos(); System.nanoTime() - deadline < 0; ) {
                LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(20));
                socket = tryToConnect();
                if (socket != null) {
                    return socket;
                }
            }
        } finally {
            jvm.delete(TMP, trigger);
        }
        throw jvm.failure(
                "it did not open its attach socket within " + LISTENER_TIMEOUT.toSeconds() + " s",
                "Check that it is not stopped. Or s" + START_WITH_AGENT.substring(1));
    }

    /** Null while the JVM does not listen. */
    private @Nullable UnixSocket tryToConnect() throws BpfException {
        UnixSocket socket;
        try (Fd file = jvm.open(TMP + "/.java_pid" + jvm.localPid(), OtherProcess.O_PATH, 0)) {
            socket = UnixSocket.connect(file, TIMEOUT);
        } catch (IOException e) {
            return null;
        }
        if (socket.peerPid() != jvm.pid()) {
            socket.close();
            throw jvm.failure(
                    "another process listens on its attach socket",
                    "Remove /tmp/.java_pid" + jvm.localPid() + " in its file system.");
        }
        return socket;
    }

    /** The answer is a status, and then the agent's return code or the JVM's objection. */
    private void checkAnswer(String answer) throws BpfException {
        if (answer.contains("EnableDynamicAgentLoading")) {
            throw jvm.failure("it forbids dynamic agents", START_WITH_AGENT);
        } else if (!answer.matches("0\n(return code: )?0\n")) {
            throw jvm.failure(
                    "it did not load the agent (" + answer.strip().replace('\n', ' ') + ")",
                    "It needs the module java.instrument. Its standard error may say more.");
        }
    }
}
