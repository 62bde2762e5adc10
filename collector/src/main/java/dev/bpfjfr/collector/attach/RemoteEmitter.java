package dev.bpfjfr.collector.attach;

import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.ForwardingEmitter;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import dev.bpfjfr.protocol.wire.StreamEmitter;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.util.function.Consumer;

/** Sends what the collector finds to the JVM, for as long as that is the process which the user named. */
final class RemoteEmitter extends ForwardingEmitter {
    private final UnixSocket socket;
    private final Consumer<FeatureStatus> report;
    private final Runnable whenReady;

    /** @param whenLost runs when the JVM is gone. Nothing is thrown, so that the features stop in good order */
    RemoteEmitter(
            OtherProcess jvm,
            UnixSocket socket,
            Consumer<FeatureStatus> report,
            Runnable whenReady,
            Runnable whenLost) {
        super(new StreamEmitter(new FilterOutputStream(socket.output()) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                // The programs filter by pid. If the JVM still runs now, no record so far is of a process that reused
                // it.
                if (!jvm.isSameProgram() || !tryToWrite(socket, bytes, offset, length)) {
                    socket.hangUp();
                    whenLost.run();
                }
            }
        }));
        this.socket = socket;
        this.report = report;
        this.whenReady = whenReady;
    }

    private static boolean tryToWrite(UnixSocket socket, byte[] bytes, int offset, int length) {
        try {
            socket.output().write(bytes, offset, length);
            return true;
        } catch (IOException e) {
            return false;
        }
    }

    @Override
    public void waitTable(int fd, WaitLayout layout) {
        socket.passWithNextWrite(fd);
        super.waitTable(fd, layout);
    }

    @Override
    public void threadSlots(int fd, SlotLayout layout) {
        socket.passWithNextWrite(fd);
        super.threadSlots(fd, layout);
    }

    @Override
    public void feature(FeatureStatus status) {
        report.accept(status);
        super.feature(status);
    }

    @Override
    public void ready() {
        super.ready();
        whenReady.run();
    }
}
