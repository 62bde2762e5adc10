package dev.bpfjfr.agent.visit;

import dev.bpfjfr.agent.emitter.Console;
import dev.bpfjfr.agent.emitter.JvmHalf;
import dev.bpfjfr.agent.seam.Session;
import dev.bpfjfr.linux.Errno;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.NativeMemory;
import dev.bpfjfr.linux.sys.Syscall;
import java.io.IOException;
import java.util.List;
import java.util.concurrent.Semaphore;

/**
 * How {@code attach} reaches this JVM. It is a pair of sockets with no address, so nobody can connect: a visitor copies
 * one end out of this process, which only someone who may debug it can do, and passes sockets of its own through it.
 */
public final class Door {
    private static final int MFD_CLOEXEC = 1;

    private final JvmHalf jvm;
    private final Semaphore vacancy;
    private final UnixSocket inside;

    private Door(JvmHalf jvm, Semaphore vacancy, UnixSocket inside) {
        this.jvm = jvm;
        this.vacancy = vacancy;
        this.inside = inside;
    }

    /**
     * Stays open for as long as the JVM runs.
     *
     * @param vacancy has a permit while no collector serves this JVM
     */
    public static void open(JvmHalf jvm, Semaphore vacancy) throws IOException {
        List<UnixSocket> ends = UnixSocket.pair();
        try (NativeMemory sign =
                NativeMemory.cString(Session.DOOR_SIGN + ends.get(1).number())) {
            long result = Syscall.MEMFD_CREATE.call(sign.address(), MFD_CLOEXEC, 0);
            if (result < 0) {
                ends.forEach(UnixSocket::close);
                throw new IOException("memfd_create gave " + Errno.of(result));
            }
        }
        Thread thread = new Thread(new Door(jvm, vacancy, ends.get(0).acceptDescriptors())::answer, "bpfjfr-door");
        thread.setDaemon(true);
        thread.start();
    }

    /** A knock is one byte with the session's socket. The socket for the records comes through that. */
    private void answer() {
        try {
            while (inside.input().read() >= 0) {
                admit();
            }
        } catch (IOException e) {
            Console.warn("Cannot wait for 'attach' any longer: " + e.getMessage()
                    + ". Check that the application closes only its own descriptors.");
        }
    }

    private void admit() {
        try (Resources owner = new Resources()) {
            UnixSocket session = owner.own(new UnixSocket(inside.takeDescriptor()));
            jvm.newThread(new Visit(jvm, vacancy, session), "bpfjfr-emitter").start();
            owner.transfer();
        } catch (IOException | OutOfMemoryError e) {
            // The visitor sees its socket close, and says so.
        }
    }
}
