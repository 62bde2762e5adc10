package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A shortage while the agent starts does not keep {@code attach} out once it has passed. */
class FailedSetUpIT {
    private static final String MARKS = "file=recording.jfr,programs=off,stalls=off," + Built.load("marks");

    @TempDir
    Path directory;

    private void assertAttaches(Child app) throws Exception {
        try (Child attach = Attach.start(directory, app.pid(), MARKS)) {
            app.resume();
            app.awaitLine("paused");
            attach.interrupt().quietOutput();
        }
        assertThat(Recorded.read(directory.resolve("recording.jfr")).numbers("bpf.marks.marks", "number"))
                .containsExactly(7L);
    }

    @ParameterizedTest
    @ValueSource(booleans = {false, true})
    void afterTheCollectorFoundNoDescriptor(boolean listenerToo) throws Exception {
        Files.createFile(directory.resolve("no-epoll"));
        if (listenerToo) {
            Files.createFile(directory.resolve("no-memfd"));
        }
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .under("env", "LD_PRELOAD=" + Built.SCARCE)
                .agent("wait=on,record=off");
        try (Child app = jvm.start("pause", "mark:7", "pause")) {
            app.awaitLine("paused");
            Files.delete(directory.resolve("no-epoll"));
            Files.deleteIfExists(directory.resolve("no-memfd"));

            assertAttaches(app);

            assertThat(app.finish().err()).hasLineCount(1).contains("epoll gave EMFILE");
        }
    }

    @Test
    void afterALimitOnThreads() throws Exception {
        // The limit does not apply to root.
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
        String user = "--reuid=" + (2_000_000 + ProcessHandle.current().pid());
        Jvm jvm = new Jvm(Jdk.V17, directory)
                .under("setpriv", user, "--inh-caps=+dac_override", "--ambient-caps=+dac_override")
                .flags("-XX:-UsePerfData")
                .agent("wait=on,record=off,programs=off,stalls=off");
        try (Child app = jvm.start("pause", "mark:7", "pause")) {
            app.awaitLine("paused");
            String limit = Child.run(directory, "prlimit", "--nproc", "--output=SOFT", "--noheadings")
                    .quietOutput()
                    .strip();
            Child.run(directory, "setpriv", user, "prlimit", "--pid=" + app.pid(), "--nproc=1:")
                    .quietOutput();

            assertThat(Attach.refusal(directory, app.pid(), MARKS)).contains("it can create no more threads");

            Child.run(directory, "setpriv", user, "prlimit", "--pid=" + app.pid(), "--nproc=" + limit + ":")
                    .quietOutput();
            assertAttaches(app);
            assertThat(app.finish().status()).isZero();
        }
    }
}
