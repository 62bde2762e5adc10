package dev.bpfjfr.agent.jvm.attach;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.recording.ChunkFlusher;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import dev.bpfjfr.protocol.OutOfMemoryBackoff;
import dev.bpfjfr.protocol.messages.FeatureStatus;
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
    private static final String FEATURE = "attach";

    private final JvmRuntime jvm;
    private final ChunkFlusher chunks;
    private final Semaphore collectorPermit;
    private final OutOfMemoryBackoff backoff = new OutOfMemoryBackoff();

    /** The agent's, since {@link #open} may be called on one of the JVM's threads. */
    private final ThreadGroup group = Thread.currentThread().getThreadGroup();

    private boolean listening;
    private boolean failed;

    /** @param collectorPermit has a permit while no collector serves this JVM */
    public AttachListener(JvmRuntime jvm, ChunkFlusher chunks, Semaphore collectorPermit) {
        this.jvm = jvm;
        this.chunks = chunks;
        this.collectorPermit = collectorPermit;
    }

    /** Stays open for as long as the JVM runs. After a failure, which only the recording is told of, it may be tried again. */
    public synchronized void open() {
        try {
            if (!listening) {
                startListening();
                listening = true;
                if (failed) {
                    jvm.featureStatuses().note(new FeatureStatus(FEATURE, false, true, null));
                }
            }
        } catch (IOException e) {
            noteFailure("Cannot wait for 'attach': " + e.getMessage()
                    + ". Let the JVM make Unix sockets and memory files.");
        } catch (BpfException e) {
            noteFailure(String.valueOf(e.whileTrying("wait for 'attach'").getMessage()));
        }
    }

    private void noteFailure(String reason) {
        failed = true;
        jvm.featureStatuses().note(FeatureStatus.optional(FEATURE, reason));
    }

    /** A failure leaves no marker, which would make the command wait for a listener that does not exist. */
    private void startListening() throws IOException, BpfException {
        try (Resources owner = new Resources()) {
            List<UnixSocket> ends = UnixSocket.pair();
            ends.forEach(owner::own);
            try (NativeMemory marker =
                    NativeMemory.cString(Handshake.LISTENER_MARKER + ends.get(1).number())) {
                long result = Syscall.MEMFD_CREATE.call(marker.address(), MFD_CLOEXEC, 0);
                if (result < 0) {
                    throw new IOException("memfd_create gave " + Errno.of(result));
                }
                owner.own(new Fd(result));
            }
            Thread thread = new Thread(group, () -> listen(ends.get(0).acceptDescriptors()), "bpfjfr-door");
            thread.setContextClassLoader(AttachListener.class.getClassLoader());
            Threads.startDaemon(thread);
            owner.transfer();
        }
    }

    /** A connection request is one byte with the session's socket. The socket for the records comes through that. */
    private void listen(UnixSocket socket) {
        try {
            for (boolean open = true; open; ) {
                try {
                    open = socket.input().read() >= 0;
                    if (open) {
                        startSession(socket);
                    }
                } catch (OutOfMemoryError e) {
                    backoff.pause();
                }
            }
        } catch (IOException e) {
            Console.warn("Cannot wait for 'attach' any longer: " + e.getMessage()
                    + ". Check that the application closes only its own descriptors.");
        }
    }

    private void startSession(UnixSocket socket) {
        try (Resources owner = new Resources()) {
            UnixSocket session = owner.own(new UnixSocket(socket.takeDescriptor()));
            AttachSession task = new AttachSession(jvm, chunks, collectorPermit, session);
            try {
                Threads.startDaemon(jvm.newThread(task, "bpfjfr-emitter"));
                owner.transfer();
            } catch (BpfException e) {
                task.refuseForLackOfThreads();
            }
        } catch (IOException e) {
            // The command sees its socket close, and says so.
        }
    }
}
