package dev.bpfjfr.it;

import static dev.bpfjfr.it.support.Container.attach;
import static dev.bpfjfr.it.support.Container.java;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.apps.Stalls;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Container;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.it.support.Probes;
import dev.bpfjfr.it.support.Recorded;
import dev.bpfjfr.it.support.SeccompProfile;
import dev.bpfjfr.it.support.Stalled;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The recipes of docs/deploying.md, under runc. */
class DeployingIT {
    static final String ON_THE_JVM = "BPF PERFMON DAC_OVERRIDE";
    static final String SIDECAR = "BPF PERFMON SYS_PTRACE DAC_OVERRIDE SETUID SETGID";
    private static final String BESIDE_THE_AGENT = "BPF PERFMON SYS_PTRACE DAC_READ_SEARCH";
    private static final String FILE = "file=" + Container.VOLUME + "/app.jfr";
    static final String AGENT = "-javaagent:" + Container.JAR + "=" + FILE;

    private static final String REPOSITORY = " -XX:FlightRecorderOptions:repository=" + Container.VOLUME + "/chunks";

    /** The recipes do not wait, but these applications are over in a moment. */
    private static final String TRACING_AGENT = AGENT + ",wait=on,programs=off" + REPOSITORY;

    private static final int ENDED_BY_SIGTERM = 128 + 15;
    private static final int KILLED = 128 + 9;

    @TempDir
    Path directory;

    private Container container() {
        return new Container(directory).executableTmp();
    }

    private Container root(String capabilities) {
        return container().user(0).capabilities(capabilities);
    }

    /** Takes it off the volume, so that the next run's is not mistaken for it. */
    private Recorded takeRecording(String name) throws Exception {
        Path taken = Files.createTempDirectory(directory, "taken").resolve(name);
        return Recorded.read(Files.move(Container.volume(directory).resolve(name), taken));
    }

    private static void assertPlantedStall(Recorded recorded) {
        assertThat(new Stalled(recorded).waits("fifo", "openat", "fifo_open", "openFifo"))
                .hasSize(1);
    }

    private static void assertNoStall(Recorded recorded) {
        assertThat(recorded.on("fifo", "test.Planted")).hasSize(1);
        assertThat(recorded.events("kernel.Blocked")).isEmpty();
    }

    /** The JVM's own line about JAVA_TOOL_OPTIONS is the only one. */
    private static void assertQuiet(Child.Result result) {
        assertThat(result.err()).startsWith("Picked up JAVA_TOOL_OPTIONS").hasLineCount(1);
        assertThat(result.status()).isZero();
    }

    private static void plantStall(Child app) throws Exception {
        app.resume();
        app.awaitLine("paused");
    }

    /** A dump waits for the sidecar's pending events, and puts them into the repository. */
    private void flush(Child app) throws Exception {
        Child.run(directory, Jdk.V25.tool("jcmd"), Container.pid(app), "JFR.dump", "filename=/tmp/dump.jfr")
                .quietOutput();
    }

    @Test
    void thePageGivesTheCapabilitiesThatAreTested() {
        for (String names : List.of(ON_THE_JVM, SIDECAR, BESIDE_THE_AGENT)) {
            assertThat(Built.ROOT.resolve("docs/deploying.md"))
                    .content()
                    .contains("[" + names.replace(" ", ", ") + "]");
        }
    }

    @Test
    void thePlainAgentRecordsInARestrictedPod() throws Exception {
        Container pod = new Container(directory)
                .seccomp(SeccompProfile.DEBIAN)
                .javaToolOptions(AGENT + ",wait=on,method=dev.bpfjfr.it.apps.Planted#time" + REPOSITORY);
        try (Child app = pod.start(java(Stalls.class, "fifo", "pause"))) {
            app.awaitLine("paused");
            assertThat(KernelFiles.fields("/proc/" + Container.pid(app) + "/status"))
                    .containsEntry("CapBnd", "0000000000000000")
                    .containsEntry("NoNewPrivs", "1")
                    .containsEntry("Seccomp", "2");
            Child.Result result = app.terminate();
            assertThat(result.status()).isEqualTo(ENDED_BY_SIGTERM);
            assertThat(result.err()).containsOnlyOnce("bpfjfr: ").contains("Sampling from /proc, without BPF");
        }
        Recorded recorded = takeRecording("app.jfr");
        assertThat(recorded.on("fifo", "kernel.Blocked"))
                .anyMatch(stall -> stall.getBoolean("estimated") && "pipe".equals(stall.getString("cause")));

        Child.Result stranger = new Container(directory)
                .user(Container.USER + 1)
                .javaToolOptions(AGENT + ",wait=on")
                .run(java(Script.class, "hello"));
        assertThat(stranger.out()).isEqualTo("hello\n");
        assertThat(stranger.status()).isZero();
        assertThat(stranger.err()).contains("bpfjfr: Cannot", "app.jfr");
        assertThat(Container.volume(directory).resolve("app.jfr")).doesNotExist();
    }

    @Test
    void capabilitiesOnTheJvmCountOnlyForRootOrWhenAmbient() throws Exception {
        String[] app = java(Stalls.class, "fifo");
        String setpriv = "setpriv --reuid=1000 --regid=1000 --clear-groups"
                + " --inh-caps=+bpf,+perfmon --ambient-caps=+bpf,+perfmon";
        assertQuiet(root("BPF PERFMON SETUID SETGID")
                .javaToolOptions(TRACING_AGENT)
                .run(Stream.concat(Stream.of(setpriv.split(" ")), Stream.of(app))
                        .toArray(String[]::new)));
        assertThat(Files.getAttribute(Container.volume(directory).resolve("app.jfr"), "unix:uid"))
                .isEqualTo(Container.USER);
        assertPlantedStall(takeRecording("app.jfr"));

        Container user = container().capabilities(ON_THE_JVM).javaToolOptions(TRACING_AGENT);
        assertThat(user.run(app).status()).isZero();
        assertNoStall(takeRecording("app.jfr"));

        assertQuiet(root(ON_THE_JVM).javaToolOptions(TRACING_AGENT).run(app));
        assertPlantedStall(takeRecording("app.jfr"));
    }

    @Test
    void debiansSeccompProfileAsksForSysAdmin() throws Exception {
        String[] app = java(Stalls.class, "fifo");
        Container jvm = root(ON_THE_JVM).seccomp(SeccompProfile.DEBIAN).javaToolOptions(TRACING_AGENT);
        assertThat(jvm.run(app).err()).contains("seccomp filter");
        assertNoStall(takeRecording("app.jfr"));

        assertQuiet(jvm.capabilities(ON_THE_JVM + " SYS_ADMIN").run(app));
        assertPlantedStall(takeRecording("app.jfr"));
    }

    @Test
    void aSyscallProbeNeedsTheNodesTracefs() throws Exception {
        Container jvm = root(ON_THE_JVM).javaToolOptions(AGENT + ",programs=off,stalls=off,probe=syscall:lseek");
        assertThat(jvm.run(java(Script.class, "marks:10")).err()).contains("tracefs is not mounted");
        assertThat(takeRecording("app.jfr").events("bpf.Call")).isEmpty();

        assertQuiet(jvm.tracefs().run(java(Script.class, "marks:10")));
        Probes.assertMarks(takeRecording("app.jfr"), "bpf.Call", "syscall:lseek", "arg1");
    }

    @Test
    void aSidecarWaitsForTheJvmAndLeavesItsRecordingOnTheVolume() throws Exception {
        String wrapper = "java -version 2>/dev/null; " + String.join(" ", java(Stalls.class, "pause", "fifo", "pause"))
                + "; echo ended";
        String[] command = attach("programs=off,file=" + Container.VOLUME + "/app-%p.jfr");
        try (Child pod = Container.pod(directory);
                Child sidecar = root(SIDECAR).joining(pod).start(command)) {
            sidecar.awaitLine(Attach.WAITING);
            try (Child app = container().joining(pod).start("sh", "-c", wrapper)) {
                app.awaitLine("paused");
                String pid = Attach.awaitFound(sidecar, Stalls.class.getName());
                plantStall(app);
                assertThat(sidecar.terminate().quietOutput())
                        .containsOnlyOnce(Attach.WAITING)
                        .endsWith("Wrote /recordings/app-" + pid + ".jfr.\nDetached.\n");

                Child.Result reader = root(SIDECAR.replace("DAC_OVERRIDE", "DAC_READ_SEARCH"))
                        .joining(pod)
                        .run(command);
                assertThat(reader.status()).isOne();
                assertThat(reader.err()).contains("may not write there", "CAP_DAC_OVERRIDE");
                assertThat(app.finish().quietOutput()).isEqualTo("paused\npaused\nended\n");
                pod.finish().quietOutput();
                assertPlantedStall(takeRecording("app-" + pid + ".jfr"));
            }
        }
    }

    @ParameterizedTest
    @ValueSource(ints = {ENDED_BY_SIGTERM, KILLED})
    void aSidecarInAPodOutlivesTheJvm(int status) throws Exception {
        try (Child pod = Container.pod(directory);
                Child app = container().joining(pod).start(java(Stalls.class, "pause", "fifo", "pause"));
                Child sidecar = root(SIDECAR).joining(pod).start(attach("programs=off," + FILE))) {
            app.awaitLine("paused");
            Attach.awaitFound(sidecar, Stalls.class.getName());
            plantStall(app);
            if (status == KILLED) {
                flush(app);
            }
            assertThat((status == KILLED ? Container.kill(app) : app.terminate()).status())
                    .isEqualTo(status);

            Child.Result result = sidecar.finish();
            assertThat(result.status()).as(result.err()).isZero();
            assertThat(result.out()).contains("Wrote /recordings/app.jfr.");
        }
        assertPlantedStall(takeRecording("app.jfr"));
    }

    @Test
    void attachSaysWhyItCannotUseAJvmWithANoexecTmp() throws Exception {
        try (Child app = new Container(directory).start(Container.idleJvm())) {
            app.awaitLine("paused");
            Child.Result refused = root(SIDECAR).joining(app).run(attach("programs=off," + FILE));
            assertThat(refused.status()).isOne();
            assertThat(refused.err()).contains("Its standard error says why");

            Child.Result result = app.finish();
            assertThat(result.status()).isZero();
            assertThat(result.err()).contains("/tmp is mounted noexec");
        }
    }

    /** Dynamic agents are forbidden, so the sidecar would fail if it did not wait for the JVM's own agent. */
    @Test
    void aJvmWithThePlainAgentKeepsTheEventsOfAKilledSidecar() throws Exception {
        try (Child pod = Container.pod(directory);
                Child sidecar = root(BESIDE_THE_AGENT).joining(pod).start(attach("programs=off"))) {
            sidecar.awaitLine(Attach.WAITING);
            try (Child app = container()
                    .jdk(Jdk.V25)
                    .joining(pod)
                    .javaToolOptions(AGENT + REPOSITORY + " -XX:-EnableDynamicAgentLoading")
                    .start(java(Stalls.class, "pause", "fifo", "pause", "fifo", "pause"))) {
                app.awaitLine("paused");
                Attach.awaitFound(sidecar, Stalls.class.getName());
                plantStall(app);
                flush(app);
                assertThat(Container.kill(sidecar).status()).isEqualTo(KILLED);
                plantStall(app);
                assertThat(app.terminate().status()).isEqualTo(ENDED_BY_SIGTERM);
            }
        }
        Stalled run = new Stalled(takeRecording("app.jfr"));
        assertThat(run.planted("fifo"))
                .as("whether each has its stall")
                .map(planted -> run.during(planted, "kernel.Blocked").stream()
                        .anyMatch(stall -> planted.getString("target").equals(stall.getString("target"))))
                .containsExactly(true, false);
    }

    @Test
    void aSidecarInTheJvmsOwnNamespaceMustEndFirst() throws Exception {
        try (Child app = container().start(java(Stalls.class, "pause", "fifo", "pause"))) {
            app.awaitLine("paused");
            try (Child first = root(SIDECAR).joining(app).start(attach("programs=off," + FILE))) {
                assertThat(Attach.awaitFound(first, Stalls.class.getName())).isEqualTo("1");
                plantStall(app);
                assertThat(first.interrupt().quietOutput()).doesNotContain(Attach.WAITING);
            }
            assertPlantedStall(takeRecording("app.jfr"));

            try (Child second = root(SIDECAR).joining(app).start(attach("programs=off," + FILE))) {
                Attach.awaitFound(second, Stalls.class.getName());
                Container.kill(app);
                assertThat(second.finish().status()).isEqualTo(KILLED);
            }
            assertThat(Container.volume(directory).resolve("app.jfr")).doesNotExist();
        }
    }

    @Test
    void attachFromTheNodeOutlivesTheContainer() throws Exception {
        try (Child app =
                container().seccomp(SeccompProfile.DEBIAN).start(java(Stalls.class, "pause", "fifo", "pause"))) {
            app.awaitLine("paused");
            String pid = Long.toString(Container.pid(app));
            String[] command = attach(pid, FILE);
            Container node = root(SIDECAR + " SYS_ADMIN NET_ADMIN").seccomp(SeccompProfile.DEBIAN);
            assertThat(node.run(command).err()).contains("there is no such process");

            try (Child attach = node.hostPid().start(command)) {
                attach.awaitLine(Attach.attached(pid));
                plantStall(app);
                assertThat(app.terminate().status()).isEqualTo(ENDED_BY_SIGTERM);
                assertThat(attach.finish().quietOutput()).contains("Wrote /recordings/app.jfr.", "The JVM has ended");
            }
        }
        Recorded recorded = takeRecording("app.jfr");
        assertPlantedStall(recorded);
        assertThat(recorded.texts("bpf.Program", "programName")).contains("bpfjfr_sched_switch");
    }
}
