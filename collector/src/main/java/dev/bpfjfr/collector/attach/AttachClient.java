package dev.bpfjfr.collector.attach;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.collector.core.Collector;
import dev.bpfjfr.collector.core.Feature;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.SocketCallException;
import dev.bpfjfr.linux.process.UnixSocket;
import dev.bpfjfr.protocol.messages.Control;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import dev.bpfjfr.protocol.messages.Replies;
import dev.bpfjfr.protocol.wire.Handshake;
import dev.bpfjfr.protocol.wire.StreamControl;
import dev.bpfjfr.protocol.wire.StreamReplies;
import java.io.EOFException;
import java.io.IOException;
import java.nio.ByteBuffer;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.ExecutionException;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one JVM from this process, until it ends or {@link #finish} is called. */
public final class AttachClient {
    private static final long ACCEPT_SECONDS = 120;
    private static final long FINISH_SECONDS = 60;
    private static final long HANG_UP_SECONDS = 10;
    private static final int MAX_WARNINGS = 100;

    private final AttachSettings settings;
    private final Consumer<String> say;
    private final Consumer<String> warn;
    private final Set<String> featureNames = ConcurrentHashMap.newKeySet();
    private final Set<String> warned = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Boolean> accepted = new CompletableFuture<>();

    /** The collector and the JVM, which can take a second to define the event types and times no method until it has. */
    private final AtomicInteger sidesNotReady = new AtomicInteger(2);

    private final CountDownLatch ending = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final CountDownLatch hungUp = new CountDownLatch(1);
    private volatile boolean interrupted;
    private volatile boolean anyActive;
    private volatile boolean lacksRequested;
    private volatile @Nullable String problem;

    /** What goes to {@code warn} can hold the JVM's own text. */
    public AttachClient(AttachSettings settings, Consumer<String> say, Consumer<String> warn) {
        this.settings = settings;
        this.say = say;
        this.warn = warn;
    }

    /** Any thread may call this, at any time. */
    public void finish() {
        interrupted = true;
        ending.countDown();
    }

    public void run(int pid, Path jar) throws BpfException, InterruptedException {
        try (Resources owner = new Resources()) {
            OtherProcess jvm = new OtherProcess(pid);

            ReceivedFile file = owner.own(new ReceivedFile(settings.file().apply(pid)));
            if (settings.requiresRecording()) {
                file.requireWritable();
            }
            try {
                serve(jvm, owner.own(new AttachConnector(jvm, say).connect(jar)), file, owner);
            } catch (IOException | TimeoutException e) {
                throw jvm.failure(
                        e instanceof IOException ? String.valueOf(e.getMessage()) : "it does not answer",
                        "Check that it is running, and not stopped.");
            } catch (ExecutionException e) {
                throw (BpfException) requireNonNull(e.getCause());
            }
        }
    }

    private void serve(OtherProcess jvm, UnixSocket session, ReceivedFile file, Resources owner)
            throws BpfException, IOException, InterruptedException, ExecutionException, TimeoutException {
        owner.own(session::hangUp);
        List<UnixSocket> ends = UnixSocket.pair();
        UnixSocket records = owner.own(ends.get(0));
        owner.own(records::hangUp);
        try (UnixSocket theirs = ends.get(1)) {
            session.setWriteTimeout(Duration.ofSeconds(HANG_UP_SECONDS)).passWithNextWrite(theirs.number());
            Handshake.request(session.output(), settings.jvmOptions());
        }
        start("bpfjfr-session", () -> readReplies(jvm, session, file));
        boolean recording = accepted.get(ACCEPT_SECONDS, TimeUnit.SECONDS);
        if (recording) {
            file.requireWritable();
        } else if (settings.requiresRecording()) {
            throw jvm.failure("it could not start a recording", "See its message above.");
        }
        Leftovers leftovers = new Leftovers(jvm, owner);
        List<Feature> features = settings.features();
        features.forEach(feature -> featureNames.add(feature.name()));
        Collector collector = new Collector(
                features,
                jvm,
                new RemoteEmitter(
                        jvm, records, this::report, () -> ready(jvm, recording ? file : null), ending::countDown));
        Thread poller = start("bpfjfr-poller", collector::run);
        start("bpfjfr-requests", () -> readRequests(records, new RateLimitedControl(collector, collector::backlog)));
        while (!ending.await(1, TimeUnit.SECONDS) && jvm.isSameProgram()) {
            // The poller may be blocked in a write to the JVM, so the JVM's end is also checked here.
        }
        if (interrupted) {
            requestFinish(session);
            collector.flush(0, true);
        }
        collector.stop();
        poller.join(TimeUnit.SECONDS.toMillis(HANG_UP_SECONDS));
        records.hangUp();
        // The JVM hangs up once it has cleaned up, or has sent its recording and exited.
        hungUp.await(HANG_UP_SECONDS, TimeUnit.SECONDS);
        session.hangUp();
        if (recording && !file.isWhole() && problem == null) {
            salvage(leftovers, file);
        }
        conclude(jvm, recording ? file : null);
    }

    private void salvage(Leftovers leftovers, ReceivedFile file) throws BpfException {
        String cause = "the JVM did not hand the recording over";
        try {
            String origin = leftovers.copyTo(file, settings.repositoryReader());
            if (origin != null) {
                warn.accept(
                        "The JVM did not hand the recording over, as when either side is killed or stopped. " + origin);
                return;
            }
        } catch (IOException e) {
            cause += ", and copying it failed (" + e + ")";
        }
        throw new BpfException("write " + file, cause, leftovers.remedy());
    }

    private Thread start(String name, Runnable task) {
        Thread thread = new Thread(
                () -> {
                    try {
                        task.run();
                    } finally {
                        ending.countDown();
                    }
                },
                name);
        thread.setDaemon(true);
        thread.start();
        return thread;
    }

    private void requestFinish(UnixSocket session) throws InterruptedException {
        try {
            session.output().write(0);
            finished.await(FINISH_SECONDS, TimeUnit.SECONDS);
        } catch (IOException e) {
            // The JVM has ended at the same moment.
        }
    }

    private void readRequests(UnixSocket records, Control control) {
        try {
            StreamControl.replay(records.input(), control);
        } catch (IOException e) {
            noteProtocolError(e);
        }
    }

    /** Notes a violation of the protocol. A reset connection is not one: the JVM has exited with bytes unread. */
    private void noteProtocolError(IOException e) {
        if (!(e instanceof EOFException) && !(e instanceof SocketCallException)) {
            problem = e.getMessage();
        }
    }

    private void readReplies(OtherProcess jvm, UnixSocket session, ReceivedFile file) {
        try {
            StreamReplies.replay(session.input(), new JvmReplies(jvm, file));
        } catch (IOException e) {
            noteProtocolError(e);
        } finally {
            accepted.completeExceptionally(jvm.failure("it hung up", "Its standard error may say why."));
            finished.countDown();
            hungUp.countDown();
        }
    }

    private void report(FeatureStatus status) {
        anyActive |= status.active() && featureNames.contains(status.name());
        lacksRequested |= status.requested() && !status.active();
        if (status.reason() != null && !status.quiet()) {
            warnOnce(status.reason());
        }
    }

    private void warnOnce(String message) {
        if (warned.size() < MAX_WARNINGS && warned.add(message)) {
            warn.accept(message);
        }
    }

    private void ready(OtherProcess jvm, @Nullable ReceivedFile file) {
        if (!anyActive || (settings.strict() && lacksRequested)) {
            problem = anyActive ? "a feature did not start, and strict=on insists on it" : "no feature is running";
            ending.countDown();
            return;
        }
        announceIfLast(jvm, file);
    }

    private void announceIfLast(OtherProcess jvm, @Nullable ReceivedFile file) {
        if (sidesNotReady.decrementAndGet() != 0) {
            return;
        }
        say.accept(
                file != null
                        ? "Recording to " + file + ", which is written at the end."
                        : "The events go into the JVM's own recordings.");
        say.accept("Attached to " + jvm.pid() + ". Press Ctrl-C to detach.");
    }

    private void conclude(OtherProcess jvm, @Nullable ReceivedFile file) throws BpfException {
        if (file != null && file.isWhole()) {
            say.accept("Wrote " + file + ".");
        }
        String cause = problem;
        if (cause != null) {
            throw new BpfException("go on tracing " + jvm.pid(), cause, "It runs on untraced; see the messages above.");
        }
        say.accept(interrupted ? "Detached." : "The JVM has ended, or has hung up.");
    }

    private final class JvmReplies implements Replies {
        private final OtherProcess jvm;
        private final ReceivedFile file;

        JvmReplies(OtherProcess jvm, ReceivedFile file) {
            this.jvm = jvm;
            this.file = file;
        }

        @Override
        public void otherRelease() {
            refused(OTHER_RELEASE, OTHER_RELEASE_REMEDY);
        }

        @Override
        public void refused(String cause, String remedy) {
            BpfException refusal = jvm.failure(cause, remedy);
            if (!accepted.completeExceptionally(refusal)) {
                problem = refusal.problem();
            }
        }

        @Override
        public void accepted(boolean records) {
            accepted.complete(records && settings.allowsRecording());
        }

        @Override
        public void ready() {
            announceIfLast(jvm, !accepted.isCompletedExceptionally() && accepted.getNow(false) ? file : null);
        }

        @Override
        public void warned(String message, boolean fatal) {
            lacksRequested |= fatal;
            warnOnce("The JVM says: " + message);
        }

        @Override
        public void recording(ByteBuffer block) throws IOException {
            if (accepted.isCompletedExceptionally() || !accepted.getNow(false)) {
                throw new IOException("it sent a recording that nobody asked for");
            }
            file.add(block);
        }

        @Override
        public void finished() {
            finished.countDown();
        }
    }
}
