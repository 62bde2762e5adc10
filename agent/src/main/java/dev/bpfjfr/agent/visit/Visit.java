package dev.bpfjfr.agent.visit;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.emitter.JfrEmitter;
import dev.bpfjfr.agent.emitter.JvmHalf;
import dev.bpfjfr.agent.emitter.OwnRecording;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.seam.Forwarding;
import dev.bpfjfr.agent.seam.Session;
import dev.bpfjfr.agent.seam.StreamControl;
import dev.bpfjfr.agent.seam.StreamEmitter;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.linux.sys.Fd;
import java.io.FilterOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.text.ParseException;
import java.time.Duration;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;

/** One collector's stay, from its greeting until either side hangs up. It leaves the JVM as it found it. */
final class Visit implements Runnable {
    /** JFR's threads write to the collector, so one that has stopped reading must not hold them for long. */
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    /** A collector that has just gone may still be being cleaned up after. */
    private static final long VACANCY_WAIT_SECONDS = 3;

    private final JvmHalf jvm;
    private final Semaphore vacancy;
    private final UnixSocket session;
    private final Session.Writer replies;

    Visit(JvmHalf jvm, Semaphore vacancy, UnixSocket session) {
        this.jvm = jvm;
        this.vacancy = vacancy;
        this.session = session.acceptDescriptors().limitWrites(PATIENCE).limitReads(PATIENCE);
        replies = new Session.Writer(session.output());
    }

    @Override
    public void run() {
        try (Resources owner = new Resources()) {
            owner.own(session);
            owner.own(session::hangUp);
            String options = Session.readGreeting(session.input());
            if (options == null) {
                replies.refused("its agent is of another release. Use the jar that it has loaded, or restart it.");
            } else if (!vacancy.tryAcquire(VACANCY_WAIT_SECONDS, TimeUnit.SECONDS)) {
                replies.refused(
                        "it is traced already, by its own agent or by another 'attach'. End that one, or use 'jcmd PID JFR.dump'.");
            } else {
                owner.own(vacancy::release);
                serveOrRefuse(options, owner);
            }
        } catch (IOException | InterruptedException e) {
            // The collector has gone, which is how a visit may end.
        }
    }

    private void serveOrRefuse(String options, Resources owner) throws IOException {
        try {
            serve(Options.parse(options), owner);
        } catch (OptionException | ParseException | RuntimeException e) {
            replies.refused(
                    "its agent failed with " + e + ". Check that Flight Recorder can write to its java.io.tmpdir.");
        }
    }

    private void serve(Options options, Resources owner) throws IOException, ParseException {
        UnixSocket records = owner.own(new UnixSocket(session.takeDescriptor()))
                .acceptDescriptors()
                .limitWrites(PATIENCE);
        owner.own(records::hangUp);
        owner.own(jvm.board().lendTo(this::warn));
        jvm.board().report(jvm.threadStatus());
        Features.turnedOff(options).forEach(jvm.board()::note);
        HandedRecording recording =
                OwnRecording.isWanted(options, false) ? HandedRecording.start(options, jvm, replies, owner) : null;
        JfrEmitter emitter = jvm.start(options, owner, () -> {});
        owner.own(emitter::stopped);
        emitter.connect(new StreamControl(neverFailing(records)));
        replies.accepted(recording != null);

        session.limitReads(Duration.ZERO);
        Thread farewell = new Thread(() -> awaitFarewell(recording), "bpfjfr-farewell");
        farewell.setDaemon(true);
        farewell.start();
        StreamEmitter.replay(records.input(), new Forwarding(emitter) {
            @Override
            public void feature(FeatureStatus status) {
                // The collector has told its own user.
                jvm.board().note(status);
            }

            @Override
            public void threadSlots(int theirs) {
                try (Fd fd = theirs < 0 ? new Fd(-1) : records.takeDescriptor()) {
                    super.threadSlots(fd.number());
                } catch (IOException e) {
                    throw new UncheckedIOException(e);
                }
            }
        });
    }

    /** Requests are written by JFR's threads, which must see no exception. The visit then ends by itself. */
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
    private void awaitFarewell(@Nullable HandedRecording recording) {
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
