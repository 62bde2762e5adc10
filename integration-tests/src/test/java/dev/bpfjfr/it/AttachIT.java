package dev.bpfjfr.it;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Commands;
import dev.bpfjfr.it.support.Container;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Jvm;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.linux.KernelFiles;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.ByteBuffer;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.LinkOption;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.List;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** The collector in a process of its own. */
class AttachIT {
    private static final String NOBODY =
            "setpriv --reuid=65534 --regid=65534 --clear-groups --bounding-set=-all --no-new-privs";

    // The sets of capabilities that docs/attach.md gives.
    private static final String SAME_USER = "--bounding-set=-all,+bpf,+perfmon,+sys_ptrace";
    private static final String OTHER_USER = SAME_USER + ",+dac_read_search";

    @TempDir
    Path directory;

    /** A JVM of another user in namespaces of its own, which sees its classes but neither the jar nor libbpf. */
    private Child container(Jdk jdk, Class<?> main, String flags, String steps) throws Exception {
        String script = """
                mount -t tmpfs -o mode=1777 none /mnt
                cp -r %s /mnt/classes
                mount --bind %s /opt
                mount -t tmpfs none %s
                mount --bind /dev/null "$(realpath /usr/lib/*/libbpf.so.1)"
                mount --move /mnt /tmp
                cd /tmp
                exec %s /opt/bin/java %s -cp classes %s %s
                """.formatted(
                        Built.TEST_CLASSES, jdk.home(), Built.JAR.getParent(), NOBODY, flags, main.getName(), steps);
        return new Child(
                directory,
                List.of(
                        "unshare",
                        "--pid",
                        "--fork",
                        "--mount-proc",
                        "--net",
                        "--time",
                        "--monotonic=86400",
                        "sh",
                        "-ec",
                        script));
    }

    private static List<String> threadsOf(long pid) {
        return KernelFiles.names("/proc/" + pid + "/task").stream()
                .map(tid -> String.valueOf(KernelFiles.text("/proc/" + pid + "/task/" + tid + "/comm")))
                .toList();
    }

    @Tag("smoke")
    @Test
    void aContainedJvmGetsTheSameStallsAndItsRecordingComesBack() throws Exception {
        try (Child container =
                container(Jdk.V25, Stalls.class, "-XX:+EnableDynamicAgentLoading", "pause fifo unix pause")) {
            container.awaitLine("paused");
            long pid = Container.pid(container);
            try (Child attach = Attach.start(directory, pid, "file=recording.jfr,method=*.Stalls#awaitAnswer")) {
                container.resume();
                container.awaitLine("paused");

                assertThat(KernelFiles.lines("/proc/" + pid + "/smaps").stream()
                                .dropWhile(line -> !line.contains("bpf-map"))
                                .filter(line -> line.startsWith("VmFlags"))
                                .findFirst())
                        .as("the slots can never be made writable")
                        .hasValueSatisfying(
                                flags -> assertThat(flags).contains(" rd ").doesNotContain(" mw "));
                assertThat(KernelFiles.names("/proc/" + pid + "/fd"))
                        .noneMatch(fd -> String.valueOf(KernelFiles.link("/proc/" + pid + "/fd/" + fd))
                                .matches("anon_inode:.*(bpf|perf).*"));
                assertThat(attach.interrupt().quietOutput()).endsWith("recording.jfr.\nDetached.\n");
            }
            assertThat(KernelFiles.names("/proc/" + pid + "/root/tmp"))
                    .filteredOn(name -> name.contains("bpfjfr") || name.contains(".attach_pid"))
                    .singleElement()
                    .asString()
                    .endsWith(".jar");
            assertThat(KernelFiles.text("/proc/" + pid + "/maps")).doesNotContain("bpf-map", "libbpf");
            container.finish().quietOutput();
        }

        Path file = directory.resolve("recording.jfr");
        Stalled run = new Stalled(Recorded.read(file));
        assertThat(Files.getPosixFilePermissions(file)).isEqualTo(PosixFilePermissions.fromString("rw-------"));
        run.assertWaits("fifo", "openat", "fifo_open", "openFifo");
        run.assertWaits("unix", "read", "unix_stream", "awaitAnswer");
        assertThat(run.all()).allMatch(stall -> stall.getInt("processId") == 1);
        assertThat(run.recorded().on("unix", "kernel.MethodCall"))
                .hasSize(20)
                .anyMatch(call -> call.getLong("blockedTime") > 30_000_000);
        assertThat(run.recorded().texts("bpf.Program", "programName")).contains("bpfjfr_sched_switch");
    }

    @Test
    void probesReachTheJvmsOwnRecordingAndEitherSideMayBeKilled() throws Exception {
        String probes =
                "programs=off,probe=ucall:libc:lseek64,counters=cpu-clock,probe=syscall:lseek,probe=usdt:libjvm:hotspot:gc__begin";
        try (Child container = container(
                Jdk.V17,
                Script.class,
                "-Xlog:jfr+startup=off -XX:StartFlightRecording",
                "pause marks:10 gc pause mark:10 pause")) {
            container.awaitLine("paused");
            long pid = Container.pid(container);
            try (Child first = Attach.start(
                    directory, pid, "programs=off,method=*.Marks#mark", "setpriv", OTHER_USER + ",+setuid,+setgid")) {
                assertThat(Attach.refusal(directory, pid, "")).contains("it is traced already");
            }
            try (Child second = Attach.start(directory, pid, probes, "setpriv", OTHER_USER + ",+sys_admin")) {
                container.resume();
                container.awaitLine("paused");
                assertThat(second.terminate().quietOutput())
                        .contains("the JVM's own recordings")
                        .endsWith("Detached.\n");
            }
            container.resume();
            container.awaitLine("paused");
            Child.run(directory, Jdk.V17.tool("jcmd"), pid, "JFR.dump", "filename=/tmp/dump.jfr")
                    .quietOutput();
            Recorded recorded = Recorded.read(
                    Files.copy(Path.of("/proc/" + pid + "/root/tmp/dump.jfr"), directory.resolve("dump.jfr")));

            Probes.assertMarks(recorded, "bpf.Call", "ucall:libc:lseek64", "arg1");
            Probes.assertMarks(recorded, "bpf.Call", "syscall:lseek", "arg1");
            assertThat(recorded.on("VM Thread", "bpf.Probe")).isNotEmpty();
            assertThat(recorded.events("kernel.MethodCall")).isEmpty();
            assertThat(recorded.feature("probe=syscall:lseek").getString("reason"))
                    .isEqualTo("'attach' has ended.");
            assertThat(new Commands(directory).run("report", recorded.file()).quietOutput())
                    .contains("Features That Were Off")
                    .doesNotContain("WARNING  Features");
            assertThat(threadsOf(pid))
                    .filteredOn(name -> name.startsWith("bpfjfr-"))
                    .isSubsetOf("bpfjfr-door", "bpfjfr-jna");

            try (Child third = Attach.start(directory, pid, "programs=off")) {
                ProcessHandle.of(pid).orElseThrow().destroyForcibly();
                assertThat(third.finish().quietOutput()).contains("The JVM has ended");
            }
        }
    }

    @Test
    void aJvmThatForbidsDynamicAgentsIsServedWithFewCapabilitiesAndCannotWiden() throws Exception {
        Jvm jvm = new Jvm(Jdk.V25, directory)
                .main(Stalls.class)
                .under("setpriv", "--bounding-set=-all")
                .flags(
                        "-XX:-EnableDynamicAgentLoading",
                        "-XX:+DisableAttachMechanism",
                        "-Xlog:jfr+startup=off",
                        "-XX:StartFlightRecording:filename=recording.jfr,+kernel.Blocked#threshold=1ms")
                .agent("wait=on");
        try (Child app = jvm.start("pause", "socket", "fifo")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "programs=off,stalls=300ms", "setpriv", SAME_USER)) {
                assertThat(app.finish().err().lines()).allMatch(line -> line.contains("Run as root"));
                attach.finish().quietOutput();
            }
        }
        Stalled run = new Stalled(jvm.recorded());
        run.assertWaits("fifo", "openat", "fifo_open", "openFifo");
        assertThat(run.all())
                .allMatch(stall -> stall.getDuration().toMillis() >= 299 || stall.getLong("earlierTime") > 0);
    }

    @Test
    void theJvmKeepsItsJarAndItsChunksToItself() throws Exception {
        Path jar;
        try (Child app = new Jvm(Jdk.V17, directory)
                .flags(
                        "-Xlog:jfr+startup=off",
                        "-XX:StartFlightRecording",
                        "-XX:FlightRecorderOptions:repository=chunks")
                .start("pause")) {
            app.awaitLine("paused");
            try (Child attach = Attach.start(directory, app.pid(), "stalls=off")) {
                attach.interrupt().quietOutput();
            }
            jar = app.descriptors().stream()
                    .filter(file -> file.startsWith("/tmp/bpfjfr-"))
                    .map(Path::of)
                    .findFirst()
                    .orElseThrow();
            assertThat(jar).exists();
            Path chunks = directory.resolve("chunks");
            assertThat(Files.getPosixFilePermissions(
                            chunks.resolve(KernelFiles.names(chunks.toString()).get(0))))
                    .isEqualTo(PosixFilePermissions.fromString("rwx------"));
            app.finish().quietOutput();
        }
        assertThat(jar).doesNotExist();
    }

    @Test
    void aRecordingThatCannotStartIsAFailure() throws Exception {
        try (Child app = new Jvm(Jdk.V17, directory)
                .main(Stalls.class)
                .flags("-Djava.io.tmpdir=missing", "-Djna.tmpdir=" + directory)
                .start("pause")) {
            app.awaitLine("paused");
            assertThat(Attach.refusal(directory, app.pid(), "file=a.jfr"))
                    .contains("java.io.tmpdir", "could not start a recording");
            assertThat(app.finish().status()).isZero();
        }
    }

    @Test
    void whatCannotBeServedIsLeftAlone() throws Exception {
        try (Child other = new Child(directory, List.of("cat"));
                Child closed = new Jvm(Jdk.V25, directory)
                        .flags("-XX:-EnableDynamicAgentLoading")
                        .start("pause");
                Child deaf = new Jvm(Jdk.V17, directory)
                        .flags("-XX:+DisableAttachMechanism")
                        .start("pause")) {
            closed.awaitLine("paused");
            deaf.awaitLine("paused");

            assertThat(Attach.refusal(directory, other.pid(), "")).contains("it is not a HotSpot JVM");
            assertThat(Attach.refusal(directory, closed.pid(), "")).contains("it forbids dynamic agents", "-javaagent");
            assertThat(Attach.refusal(directory, deaf.pid(), "")).contains("it takes no attach requests");
            assertThat(Attach.refusal(directory, deaf.pid(), "file=missing/a.jfr"))
                    .contains("there is no directory");
            assertThat(other.finish().quietOutput()
                            + closed.finish().quietOutput()
                            + deaf.finish().quietOutput())
                    .isEqualTo("paused\npaused\n");
            assertThat(Attach.refusal(directory, other.pid(), "")).contains("there is no such process");
        }
    }

    @Test
    void plantedLinksAndSocketsLeadNowhereAndAnotherUserGetsNothing() throws Exception {
        try (Child container = container(Jdk.V17, Script.class, "", "pause");
                ServerSocketChannel decoy = ServerSocketChannel.open(StandardProtocolFamily.UNIX)) {
            container.awaitLine("paused");
            long pid = Container.pid(container);
            Path tmp = Path.of("/proc/" + pid + "/root/tmp");
            Path precious = Files.writeString(directory.resolve("precious"), "intact");
            decoy.bind(UnixDomainSocketAddress.of(tmp.resolve(".java_pid1"))).configureBlocking(false);
            Files.setAttribute(tmp.resolve(".java_pid1"), "unix:uid", 65534);

            assertThat(Attach.refusal(directory, pid, "")).contains("another process listens");
            assertThat(decoy.accept().read(ByteBuffer.allocate(1)))
                    .as("bytes sent to the wrong listener")
                    .isEqualTo(-1);

            Files.move(tmp.resolve(".java_pid1"), tmp.resolve("decoy"));
            for (Path link : List.of(
                    Files.createSymbolicLink(tmp.resolve(".java_pid1"), Path.of("decoy")),
                    Files.createSymbolicLink(tmp.resolve(".attach_pid1"), precious))) {
                Files.setAttribute(link, "unix:uid", 65534, LinkOption.NOFOLLOW_LINKS);
            }
            Files.createSymbolicLink(tmp.resolve("libplanted.so"), Built.WORKLOAD);
            try (Child attach =
                    Attach.start(directory, pid, "record=off,programs=off,probe=uprobe:/tmp/libplanted.so:f")) {
                assertThat(decoy.accept()).isNull();
                assertThat(precious).hasContent("intact");
                assertThat(KernelFiles.lines("/proc/" + pid + "/net/unix"))
                        .as("sockets with an address")
                        .filteredOn(line -> line.matches(".* [/@].*"))
                        .allMatch(line -> line.contains(".java_pid1"));

                Path shared = Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxr-xr-x"));
                Child.Result stranger = Child.run(
                        directory,
                        "setpriv",
                        "--reuid=65533",
                        "--regid=65533",
                        "--clear-groups",
                        Jdk.V17.tool("java"),
                        "-XX:-UsePerfData",
                        "-jar",
                        Files.copy(Built.JAR, shared.resolve("copy.jar")),
                        "attach",
                        pid);
                assertThat(stranger.status()).isOne();
                assertThat(stranger.err()).contains("EACCES", "Run as root");
                assertThat(attach.terminate().err()).contains("leads through a symbolic link");
            }
            container.finish().quietOutput();
        }
    }
}
