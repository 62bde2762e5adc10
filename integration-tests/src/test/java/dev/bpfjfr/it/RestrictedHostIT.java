package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Hello;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Hosts and JVMs that refuse the agent something. The application runs, and one line says what to change. */
class RestrictedHostIT {
    private static final String NO_TRACEFS = "umount -al -t tracefs,debugfs\n";
    private static final String ONLY_TRACING = "--bounding-set=-all,+bpf,+perfmon";

    @TempDir
    Path directory;

    private Jvm jvm() {
        return new Jvm(Jdk.V17, directory).flags("-XX:TieredStopAtLevel=1");
    }

    private static String complaint(Jvm jvm) throws Exception {
        Child.Result result = jvm.run("hello", "exit:7");
        assertThat(result.status()).as(result.err()).isEqualTo(7);
        assertThat(result.out()).isEqualTo("hello\n");
        return result.err();
    }

    @Test
    void aSeccompFilterIsNamed() throws Exception {
        Jvm jvm = jvm().under(Built.SECCOMP.toString()).recording("stalls=off,probe=profile:hz:99,counter.c=cpu-clock");

        assertThat(complaint(jvm).lines())
                .hasSize(3)
                .allMatch(line -> line.matches(".*(bpf\\(2\\)|perf_event_open) gave EPERM.*seccomp filter.*"));
        assertThat(jvm.recorded().feature("probe=profile:hz:99").getString("reason"))
                .contains("seccomp");
    }

    @ParameterizedTest
    @ValueSource(strings = {"tracefs none /sys/kernel/tracing", "debugfs none /sys/kernel/debug"})
    void tracefsIsFoundWhereverItIs(String mount) throws Exception {
        Recorded recorded = jvm().mounting(NO_TRACEFS + "mount -t " + mount)
                .under("setpriv", ONLY_TRACING)
                .recording("programs=off,stalls=off,probe=syscall:lseek")
                .record("marks:10");

        Probes.assertMarks(recorded, "bpf.Call", "syscall:lseek", "arg1");
    }

    @Test
    void withoutTracefsThatIsWhatTheMessageSays() throws Exception {
        Jvm jvm = jvm().mounting(NO_TRACEFS)
                .under("setpriv", ONLY_TRACING)
                .agent("record=off,programs=off,stalls=off,probe=syscall:lseek,probe=rawtracepoint:sched_wait_task");

        assertThat(complaint(jvm)).hasLineCount(1).contains("syscall:lseek", "tracefs is not mounted");
    }

    @Test
    void aSpentLockedMemoryAllowanceShrinksRingsAndIsThenNamed() throws Exception {
        // A user of its own, whose locked-memory allowance nothing else shares.
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
        String capabilities = "-all,+sys_admin,+bpf,+perfmon,+dac_override";
        String[] user = {
            "prlimit",
            "--memlock=0",
            "setpriv",
            "--reuid=" + (1_000_000 + ProcessHandle.current().pid()),
            "--inh-caps=" + capabilities,
            "--ambient-caps=" + capabilities
        };
        // The first JVM's rings shrink until they fit. With the default sysctl, they then use the whole allowance.
        Jvm first =
                jvm().flags("-XX:-UsePerfData").under(user).recording("programs=off,stalls=off," + Built.load("marks"));
        try (Child app = first.start("pause", "marks:10")) {
            app.awaitLine("paused");
            try (Child other = jvm().flags("-XX:-UsePerfData")
                    .under(user)
                    .agent("record=off,programs=off,stalls=off," + Built.load("marks"))
                    .start("pause")) {
                other.awaitLine("paused");
                assertThat(other.descriptors()).doesNotContain("anon_inode:[perf_event]");
                assertThat(other.finish().err()).hasLineCount(1).contains("locked-memory allowance");
            }
            app.finish().quietOutput();
        }
        assertThat(first.recorded().events("bpf.marks.samples")).hasSize(10);
    }

    @Test
    void theApplicationKeepsItsDescriptors() throws Exception {
        Jvm jvm = jvm().under("prlimit", "--nofile=128")
                .recording("programs=off,stalls=off,probe=syscall:lseek,probe=rawtracepoint:sched_*");
        try (Child app = jvm.start("marks:10", "pause")) {
            app.awaitLine("paused");
            assertThat(app.descriptors()).hasSizeLessThan(70);
            assertThat(app.finish().err()).hasLineCount(1).contains("rawtracepoint:sched_*", "ulimit -n");
        }
        Probes.assertMarks(jvm.recorded(), "bpf.Call", "syscall:lseek", "arg1");
    }

    @ParameterizedTest
    @CsvSource(
            delimiter = '|',
            value = {
                "-Dos.name=Mac OS X | this is Mac OS X",
                "-Dos.name=Windows 11 | this is Windows 11",
                "-Dos.arch=riscv64 | this is Linux on riscv64",
                "--limit-modules=java.base,java.instrument | has no Flight Recorder"
            })
    void anUnsupportedPlatformCostsOneLine(String flag, String message) throws Exception {
        Child.Result result = jvm().flags(flag)
                .agent("cost=on,probe=ucall:libc:read,counters=cycles,probe=kprobe:vfs_read,load=a.o")
                .main(Hello.class)
                .run();

        assertThat(result.status()).isZero();
        assertThat(result.out()).isEqualTo("hello\n");
        assertThat(result.err()).hasLineCount(1).contains(message);
        assertThat(directory).isDirectoryNotContaining("glob:**.jfr");
    }

    @Test
    void aSecurityManagerIsObeyedAndSoIsStrict() throws Exception {
        Child.Result lenient = jvm().flags("-Djava.security.manager")
                .agent("wait=on")
                .main(Hello.class)
                .run();
        Child.Result strict = jvm().flags("-Djava.security.manager")
                .agent("strict=on")
                .main(Hello.class)
                .run();

        assertThat(lenient.out()).isEqualTo("hello\n");
        assertThat(lenient.err()).containsOnlyOnce("bpfjfr: ").contains("Grant the agent's jar");
        assertThat(strict.status()).isEqualTo(1);
        assertThat(strict.out()).isEmpty();

        Files.writeString(directory.resolve("policy"), """
                grant codeBase "%s" { permission java.security.AllPermission; };
                grant codeBase "%s" { permission java.io.FilePermission "<<ALL FILES>>", "read,write,delete"; };
                """.formatted(Built.JAR.toUri(), Built.TEST_CLASSES.toUri()));
        Jvm granted = jvm().flags("-Djava.security.manager", "-Djava.security.policy=policy")
                .recording(Built.load("marks"));
        assertThat(granted.run("mark:1").err()).doesNotContain("bpfjfr");
        assertThat(granted.recorded().on("main", "bpf.marks.marks")).hasSize(1);
    }
}
