package dev.bpfjfr.agent.jvm.attach;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import dev.bpfjfr.protocol.wire.Handshake;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * How {@code attach} reaches this JVM. It is a pair of sockets with no address, so nobody can connect. The command copies
 * one end out of this process with pidfd_getfd(2), which needs the right to debug it, and passes sockets of its own
 * through that.
 */
public final class AttachListener {
    private static final int MFD_CLOEXEC = 1;

    private final JvmRuntime jvm;
    private final Semaphore collectorPermit;
    private final UnixSocket socket;

    private AttachListener(JvmRuntime jvm, Semaphore collectorPermit, UnixSocket socket) {
        this.jvm = jvm;
        this.collectorPermit = collectorPermit;
        this.socket = socket;
    }

    /**
     * Stays open for as long as the JVM runs.
     *
     * @param collectorPermit has a permit while no collector serves this JVM
     */
    public static void open(JvmRuntime jvm, Semaphore collectorPermit) throws IOException {
        List<UnixSocket> ends = UnixSocket.pair();
        try (NativeMemory marker =
                NativeMemory.cString(Handshake.LISTENER_MARKER + ends.get(1).number())) {
            long result = Syscall.MEMFD_CREATE.call(marker.address(), MFD_CLOEXEC, 0);
            if (result < 0) {
                ends.forEach(UnixSocket::close);
                throw new IOException("memfd_create gave " + Errno.of(result));
            }
        }
        Thread thread = new Thread(
                new AttachListener(jvm, collectorPermit, ends.get(0).acceptDescriptors())::listen, "bpfjfr-door");
        thread.setDaemon(true);
        thread.start();
    }

    /** A connection request is one byte with the session's socket. The socket for the records comes through that. */
    private void listen() {
        try {
            while (socket.input().read() >= 0) {
                startSession();
            }
        } catch (IOException e) {
            Console.warn("Cannot wait for 'attach' any longer: " + e.getMessage()
                    + ". Check that the application closes only its own descriptors.");
        }
    }

    private void startSession() {
        try (Resources owner = new Resources()) {
            UnixSocket session = owner.own(new UnixSocket(socket.takeDescriptor()));
            jvm.newThread(new AttachSession(jvm, collectorPermit, session), "bpfjfr-emitter")
                    .start();
            owner.transfer();
        } catch (IOException | OutOfMemoryError e) {
            // The command sees its socket close, and says so.
        }
    }
}
