package dev.bpfjfr.agent.attach;

import static java.util.Objects.requireNonNull;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.collector.Collector;
import dev.bpfjfr.agent.collector.Feature;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.agent.seam.Control;
import dev.bpfjfr.agent.seam.FeatureStatus;
import dev.bpfjfr.agent.seam.Session;
import dev.bpfjfr.agent.seam.StreamControl;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.process.OtherProcess;
import dev.bpfjfr.linux.process.Tracee;
import dev.bpfjfr.linux.process.UnixSocket;
import java.io.EOFException;
import java.io.IOException;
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
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Serves one JVM from this process, until it ends or {@link #finish} is called. */
public final class Attachment {
    private static final long ACCEPT_SECONDS = 120;
    private static final long FAREWELL_SECONDS = 60;
    private static final long HANG_UP_SECONDS = 10;
    private static final int MAX_WARNINGS = 100;

    private final Options options;
    private final Consumer<String> say;
    private final Consumer<String> warn;
    private final Set<String> featureNames = ConcurrentHashMap.newKeySet();
    private final Set<String> told = ConcurrentHashMap.newKeySet();
    private final CompletableFuture<Boolean> accepted = new CompletableFuture<>();
    private final CountDownLatch ending = new CountDownLatch(1);
    private final CountDownLatch finished = new CountDownLatch(1);
    private final CountDownLatch hungUp = new CountDownLatch(1);
    private volatile boolean asked;
    private volatile boolean anyActive;
    private volatile boolean lacksRequested;
    private volatile @Nullable String problem;

    /** What goes to {@code warn} can hold the JVM's own text. */
    public Attachment(Options options, Consumer<String> say, Consumer<String> warn) {
        this.options = options;
        this.say = say;
        this.warn = warn;
    }

    /** Any thread may call this, at any time. */
    public void finish() {
        asked = true;
        ending.countDown();
    }

    public void run(int pid, Path jar) throws BpfException, InterruptedException {
        try (Resources owner = new Resources()) {
            OtherProcess jvm = new OtherProcess(pid);
            Tracee.select(jvm);
            ReceivedFile file = owner.own(new ReceivedFile(options.file(pid)));
            if (options.insistsOnRecording()) {
                file.requireWritable();
            }
            try {
                serve(jvm, owner.own(new Knocker(jvm).knock(jar)), file, owner);
            } catch (IOException | TimeoutException e) {
                throw jvm.failure(
                        e instanceof IOException ? String.valueOf(e.getMessage()) : "it does not answer",
                        "Check that it is running, and not stopped.");
            } catch (ExecutionException e) {
                // The JVM words its refusal as a cause and a remedy.
                String[] parts = String.valueOf(requireNonNull(e.getCause()).getMessage())
                        .split("\\. ", 2);
                throw jvm.failure(parts[0], parts.length > 1 ? parts[1] : "");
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
            session.limitWrites(Duration.ofSeconds(HANG_UP_SECONDS)).passWithNextWrite(theirs.number());
            Session.greet(session.output(), options.asText());
        }
        start("bpfjfr-session", () -> listen(session, file));
        boolean recording = accepted.get(ACCEPT_SECONDS, TimeUnit.SECONDS);
        if (recording) {
            file.requireWritable();
        } else if (options.insistsOnRecording()) {
            throw jvm.failure("it could not start a recording", "See its message above.");
        }
        List<Feature> features = Features.of(options);
        features.forEach(feature -> featureNames.add(feature.name()));
        Collector collector = new Collector(
                features,
                new RemoteEmitter(
                        jvm, records, this::report, () -> ready(jvm, recording ? file : null), ending::countDown));
        Thread poller = start("bpfjfr-poller", collector::run);
        start("bpfjfr-requests", () -> obey(records, new GuardedControl(collector, collector::backlog)));
        while (!ending.await(1, TimeUnit.SECONDS) && jvm.isUnchanged()) {
            // A JVM that has stopped reading keeps the poller from noticing its end.
        }
        if (asked) {
            takeLeave(session);
            collector.flush(0, true);
        }
        collector.stop();
        poller.join(TimeUnit.SECONDS.toMillis(HANG_UP_SECONDS));
        records.hangUp();
        // The JVM hangs up once it has cleaned up, or has sent its recording and exited.
        hungUp.await(HANG_UP_SECONDS, TimeUnit.SECONDS);
        conclude(jvm, recording ? file : null);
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

    private void takeLeave(UnixSocket session) throws InterruptedException {
        try {
            session.output().write(0);
            finished.await(FAREWELL_SECONDS, TimeUnit.SECONDS);
        } catch (IOException e) {
            // The JVM has ended at the same moment.
        }
    }

    private void obey(UnixSocket records, Control control) {
        try {
            StreamControl.replay(records.input(), control);
        } catch (IOException e) {
            noteBreach(e);
        }
    }

    /** A JVM that ends with bytes unread resets the connection, which is no fault. */
    private void noteBreach(IOException e) {
        if (!(e instanceof EOFException) && !String.valueOf(e.getMessage()).startsWith("recvmsg")) {
            problem = e.getMessage();
        }
    }

    private void listen(UnixSocket session, ReceivedFile file) {
        try {
            Session.replay(session.input(), new Replies(file));
        } catch (IOException e) {
            noteBreach(e);
        } finally {
            accepted.completeExceptionally(new IOException("it hung up. Its standard error may say why."));
            finished.countDown();
            hungUp.countDown();
        }
    }

    private void report(FeatureStatus status) {
        anyActive |= status.active() && featureNames.contains(status.name());
        lacksRequested |= status.requested() && !status.active();
        if (status.reason() != null && !status.quiet()) {
            tell(status.reason());
        }
    }

    private void tell(String message) {
        if (told.size() < MAX_WARNINGS && told.add(message)) {
            warn.accept(message);
        }
    }

    private void ready(OtherProcess jvm, @Nullable ReceivedFile file) {
        if (!anyActive || (options.strict() && lacksRequested)) {
            problem = anyActive ? "a feature did not start, and strict=on insists on it" : "no feature is running";
            ending.countDown();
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
        } else if (file != null && !file.isWhole()) {
            throw new BpfException(
                    "write " + file,
                    "the JVM was killed or stopped before it handed the recording over",
                    "What it had recorded may be in its JFR repository.");
        }
        say.accept(asked ? "Detached." : "The JVM has ended, or has hung up.");
    }

    private final class Replies implements Session.Replies {
        private final ReceivedFile file;

        Replies(ReceivedFile file) {
            this.file = file;
        }

        @Override
        public void refused(String reason) {
            if (!accepted.completeExceptionally(new IOException(reason))) {
                problem = reason;
            }
        }

        @Override
        public void accepted(boolean records) {
            accepted.complete(records && options.recording() != Options.Recording.OFF);
        }

        @Override
        public void warned(String message, boolean fatal) {
            lacksRequested |= fatal;
            tell("The JVM says: " + message);
        }

        @Override
        public void recording(byte[] block) throws IOException {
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
