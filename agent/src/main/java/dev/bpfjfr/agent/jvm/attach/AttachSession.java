package dev.bpfjfr.agent.jvm.attach;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.JfrEmitter;
import dev.bpfjfr.agent.jvm.JvmRuntime;
import dev.bpfjfr.agent.jvm.recording.ChunkFlusher;
import dev.bpfjfr.agent.jvm.recording.OwnRecording;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.Threads;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.ForwardingEmitter;
import dev.bpfjfr.protocol.messages.Replies;
import dev.bpfjfr.protocol.threads.SlotLayout;
import dev.bpfjfr.protocol.waits.WaitLayout;
import dev.bpfjfr.protocol.wire.Handshake;
import dev.bpfjfr.protocol.wire.StreamControl;
import dev.bpfjfr.protocol.wire.StreamEmitter;
import dev.bpfjfr.protocol.wire.StreamReplies;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.file.Files;
import java.nio.file.Path;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.IntConsumer;
import org.jspecify.annotations.Nullable;

/** One session of {@code attach}, from the handshake until either side hangs up. It leaves the JVM as it found it. */
final class AttachSession implements Runnable {
    private static final Duration HANDSHAKE_TIMEOUT = Duration.ofSeconds(10);

    /** JFR's threads write to the collector, also at exit, so one that has stopped must not hold them for long. */
    private static final Duration WRITE_TIMEOUT = Duration.ofSeconds(1);

    /** The session of a collector that has just gone may still be cleaning up. */
    private static final long PERMIT_WAIT_SECONDS = 3;

    private final JvmRuntime jvm;
    private final ChunkFlusher chunks;
    private final Semaphore collectorPermit;
    private final UnixSocket session;
    private final StreamReplies replies;

    AttachSession(JvmRuntime jvm, ChunkFlusher chunks, Semaphore collectorPermit, UnixSocket session) {
        this.jvm = jvm;
        this.chunks = chunks;
        this.collectorPermit = collectorPermit;
        this.session =
                session.acceptDescriptors().setWriteTimeout(WRITE_TIMEOUT).setReadTimeout(HANDSHAKE_TIMEOUT);
        replies = new StreamReplies(session.output());
    }

    @Override
    public void run() {
        try (Resources owner = new Resources()) {
            owner.own(session);
            owner.own(session::hangUp);
            String options = Handshake.readRequest(session.input());
            if (options == null) {
                replies.otherRelease();
            } else if (!collectorPermit.tryAcquire(PERMIT_WAIT_SECONDS, TimeUnit.SECONDS)) {
                replies.refused(
                        "it is traced already, by its own agent or by another 'attach'",
                        "End that one, or use 'jcmd PID JFR.dump'.");
            } else {
                owner.own(collectorPermit::release);
                serveOrRefuse(options, owner);
            }
        } catch (IOException | InterruptedException e) {
            // The collector has gone, which is how a session may end.
        }
    }

    private void serveOrRefuse(String options, Resources owner) throws IOException {
        try {
            serve(Options.parse(options), owner);
        } catch (BpfException e) {
            refuseAtThreadLimit();
        } catch (OutOfMemoryError e) {
            replies.refused("its agent failed with " + e, "Attach again when it has memory and threads to spare.");
        } catch (OptionException | ParseException | RuntimeException e) {
            replies.refused(
                    "its agent failed with " + e, "Check that Flight Recorder can write to its java.io.tmpdir.");
        }
    }

    /** In place of {@link #run}, when no thread can be started for that. */
    void refuseForLackOfThreads() throws IOException {
        // The command reads replies only once it has written its request.
        Handshake.readRequest(session.input());
        refuseAtThreadLimit();
    }

    private void refuseAtThreadLimit() throws IOException {
        replies.refused("it can create no more threads", "Raise its pids.max or 'ulimit -u', and attach again.");
    }

    private void serve(Options options, Resources owner) throws IOException, ParseException, BpfException {
        CommandProgress command = new CommandProgress(session.peerPid());
        chunks.watch(command);
        UnixSocket records = owner.own(new UnixSocket(session.takeDescriptor()))
                .acceptDescriptors()
                .setWriteTimeout(WRITE_TIMEOUT);
        owner.own(records::hangUp);
        owner.own(jvm.featureStatuses().redirectTo(this::warn));
        jvm.featureStatuses().report(jvm.threadStatus());
        options.turnedOff().forEach(jvm.featureStatuses()::note);
        TransferredRecording recording = OwnRecording.isWanted(options, false)
                ? TransferredRecording.start(options, jvm, file -> send(file, command), owner)
                : null;
        JfrEmitter emitter = jvm.start(options, owner, true, () -> {});
        owner.own(emitter::stopped);
        emitter.connect(new StreamControl(neverFailing(records)));
        session.setReadTimeout(Duration.ZERO);
        Threads.startDaemon(new Thread(() -> awaitFinishRequest(recording), "bpfjfr-finish"));
        replies.accepted(recording != null);

        StreamEmitter.replay(records.input(), new ForwardingEmitter(emitter) {
            @Override
            public void feature(FeatureStatus status) {
                // The command has printed the reason itself.
                jvm.featureStatuses().note(status);
            }

            @Override
            public void ready() {
                super.ready();
                try {
                    replies.ready();
                } catch (IOException e) {
                    // The command has gone, so the records end too.
                }
            }

            @Override
            public void waitTable(int theirs, WaitLayout layout) {
                withDescriptor(records, fd -> super.waitTable(fd, layout));
            }

            @Override
            public void threadSlots(int theirs, SlotLayout layout) {
                withDescriptor(records, fd -> super.threadSlots(fd, layout));
            }
        });
    }

    private static void withDescriptor(UnixSocket records, IntConsumer use) {
        try (Fd fd = records.takeDescriptor()) {
            use.accept(fd.number());
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Returns whether it was sent. If not, the user is told where it is. */
    private boolean send(Path recording, CommandProgress command) {
        // A small recording would fit in the socket, and be lost with a command that never reads it.
        String failure = chunks.isOverdue() && !command.isWorking() ? "it does not answer" : null;
        if (failure == null) {
            try (InputStream in = Files.newInputStream(recording)) {
                byte[] block;
                do {
                    block = in.readNBytes(Replies.MAX_BLOCK);
                    replies.recording(ByteBuffer.wrap(block));
                } while (block.length > 0);
                return true;
            } catch (IOException e) {
                failure = e.getMessage();
            }
        }
        Console.warn("Cannot hand the recording to " + command.name() + ": " + failure + ". It is in " + recording
                + ", from where the command copies it if it continues.");
        session.hangUp();
        return false;
    }

    /** Requests are written by JFR's threads, which must see no exception. The session then ends by itself. */
    private static OutputStream neverFailing(UnixSocket socket) {
        return new FilterOutputStream(socket.output()) {
            @Override
            public void write(byte[] bytes, int offset, int length) {
                try {
                    out.write(bytes, offset, length);
                } catch (IOException e) {
                    socket.hangUp();
                }
            }
        };
    }

    private void warn(FeatureStatus status) {
        try {
            replies.warned(String.valueOf(status.reason()), status.requested() && !status.active());
        } catch (IOException e) {
            session.hangUp();
        }
    }

    /** Stopping a recording waits for the last records, so it cannot be left to the thread that reads them. */
    private void awaitFinishRequest(@Nullable TransferredRecording recording) {
        try {
            if (session.input().read() >= 0) {
                if (recording != null) {
                    recording.handOver();
                }
                replies.finished();
            }
        } catch (IOException e) {
            session.hangUp();
        }
    }
}
