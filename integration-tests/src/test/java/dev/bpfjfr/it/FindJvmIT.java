package dev.bpfjfr.it;

import static dev.bpfjfr.it.support.Container.attach;
import static dev.bpfjfr.it.support.Container.idleJvm;
import static dev.bpfjfr.it.support.Container.java;
import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Hello;
import dev.bpfjfr.it.apps.Script;
import dev.bpfjfr.it.apps.SlowAgent;
import dev.bpfjfr.it.support.Attach;
import dev.bpfjfr.it.support.Built;
import dev.bpfjfr.it.support.Child;
import dev.bpfjfr.it.support.Container;
import dev.bpfjfr.it.support.Jdk;
import dev.bpfjfr.linux.KernelFiles;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.jar.Attributes;
import java.util.jar.JarOutputStream;
import java.util.jar.Manifest;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** {@code attach} without a PID. It always runs in a pod, so that it cannot find a JVM of the host's. */
class FindJvmIT {
    private static final String OPTIONS = "programs=off,record=off";
    private static final String STOPPED_WAITING = Attach.WAITING + "\nStopped waiting. Nothing was traced.\n";

    @TempDir
    Path directory;

    private Child pod;

    @BeforeEach
    void startPod() throws Exception {
        pod = Container.pod(directory);
    }

    @AfterEach
    void endPod() {
        pod.close();
    }

    private Container app() {
        return new Container(directory).executableTmp().joining(pod);
    }

    private Container sidecar() {
        return app().user(0).capabilities(DeployingIT.SIDECAR);
    }

    private static String shell(String prefix, String[] command, String suffix) {
        return prefix + String.join(" ", command) + suffix;
    }

    private static String pidInPod(Child container) {
        return KernelFiles.fields("/proc/" + Container.pid(container) + "/status")
                .get("NSpid")
                .replaceAll(".*\t", "");
    }

    private static boolean hasZombie(Child container) {
        return ProcessHandle.of(Container.pid(container))
                .orElseThrow()
                .children()
                .anyMatch(child -> KernelFiles.fields("/proc/" + child.pid() + "/status")
                        .getOrDefault("State", "")
                        .startsWith("Z"));
    }

    @Test
    void whatIsNoApplicationIsPassedOverAndACustomLauncherIsFound() throws Exception {
        Path jdk = Jdk.V17.home();
        Child.run(
                        directory,
                        "clang",
                        "-Wall",
                        "-Werror",
                        "-I" + jdk.resolve("include"),
                        "-I" + jdk.resolve("include/linux"),
                        Built.ROOT.resolve("integration-tests/src/test/c/embedder.c"),
                        jdk.resolve("lib/server/libjvm.so"),
                        "-Wl,-rpath," + jdk.resolve("lib/server"),
                        "-o",
                        Container.volume(directory).resolve("embedder"))
                .quietOutput();
        try (Child zombie = app().start("sh", "-c", shell("", java(Hello.class), " & exec cat"));
                Child tool = app().start("jdb");
                Child wrapper = app().start("sh", "-c", shell("echo started; read line; ", idleJvm(), "; exit"));
                Child nested = app().user(0)
                        .capabilities("SYS_ADMIN")
                        .start("sh", "-c", shell("exec unshare --pid --fork ", idleJvm(), ""));
                Child first = sidecar().start(attach(OPTIONS));
                Child second = sidecar().start(attach())) {
            zombie.awaitLine("hello");
            Child.await(() -> hasZombie(zombie));
            tool.awaitLine("Initializing jdb ...");
            wrapper.awaitLine("started");
            nested.awaitLine("paused");
            first.awaitLine(Attach.WAITING);
            second.awaitLine(Attach.WAITING);

            // All the others were ready before this one first looked.
            try (Child last = sidecar().start(attach(OPTIONS))) {
                last.awaitLine(Attach.WAITING);
                assertThat(first.terminate().quietOutput()).isEqualTo(STOPPED_WAITING);
                assertThat(second.interrupt().quietOutput()).isEqualTo(STOPPED_WAITING);

                // The volume is noexec.
                try (Child app =
                        app().start("sh", "-c", "cp " + Container.VOLUME + "/embedder /tmp && exec /tmp/embedder")) {
                    assertThat(Attach.awaitFound(last, "embedder")).isEqualTo(pidInPod(app));
                    assertThat(app.finish().quietOutput()).isEmpty();
                    assertThat(last.finish().quietOutput()).containsOnlyOnce(Attach.WAITING);
                }
            }
        }
    }

    @Test
    void severalJvmsAreListedAndLeftAlone() throws Exception {
        try (Child one = app().start(idleJvm())) {
            one.awaitLine("paused");
            Child.Result weak = sidecar().capabilities("BPF PERFMON").run(attach(OPTIONS));
            assertThat(weak.status()).isOne();
            assertThat(weak.err()).contains("Cannot attach to " + pidInPod(one), "CAP_SYS_PTRACE");

            try (Child two = app().start(java(SlowAgent.class, "secret"))) {
                two.awaitLine("running");
                Child.Result refused = sidecar().run(attach(OPTIONS));
                assertThat(refused.status()).isOne();
                assertThat(refused.err())
                        .isEqualTo(
                                "bpfjfr: Cannot choose a JVM: this PID namespace has 2: %s (%s), %s (%s). Name one with 'attach PID'.\n"
                                        .formatted(
                                                pidInPod(one),
                                                Script.class.getName(),
                                                pidInPod(two),
                                                SlowAgent.class.getName()));
                for (Child app : new Child[] {one, two}) {
                    assertThat(KernelFiles.text("/proc/" + Container.pid(app) + "/maps"))
                            .contains("libjvm.so")
                            .doesNotContain("libinstrument.so");
                }

                try (Child named = sidecar().start(attach(pidInPod(two), OPTIONS))) {
                    named.awaitLine(Attach.attached(pidInPod(two)));
                    assertThat(named.terminate().quietOutput()).doesNotContain("Found", Attach.WAITING);
                }
            }
        }
    }

    @ParameterizedTest
    @CsvSource({"V17, premain", "V25, premain", "V17, bpfjfr-setup"})
    void aJvmIsLeftAloneUntilItsAgentsHaveStarted(Jdk jdk, String pausesIn) throws Exception {
        Manifest manifest = new Manifest();
        manifest.getMainAttributes().put(Attributes.Name.MANIFEST_VERSION, "1.0");
        manifest.getMainAttributes().putValue("Premain-Class", SlowAgent.class.getName());
        new JarOutputStream(Files.newOutputStream(Container.volume(directory).resolve("slow.jar")), manifest).close();
        String flags = "-XX:+EnableDynamicAgentLoading -javaagent:" + Container.VOLUME + "/slow.jar=" + pausesIn;

        try (Child app = app().jdk(jdk).javaToolOptions(flags).start(java(SlowAgent.class))) {
            app.awaitLine("paused");
            try (Child attach = sidecar().start(attach(OPTIONS))) {
                assertThat(attach.awaitLine(Attach.WAITING)).isEmpty();
                app.resume();
                Attach.awaitFound(attach, SlowAgent.class.getName());
                attach.terminate().quietOutput();
            }
            assertThat(app.terminate().out().lines()).containsExactlyInAnyOrder("paused", "running");
        }
    }

    @Test
    void aJvmWithoutTheNotificationThreadIsFoundToo() throws Exception {
        try (Child attach = sidecar().start(attach(OPTIONS))) {
            attach.awaitLine(Attach.WAITING);
            try (Child app = app().javaToolOptions("-XX:-UseNotificationThread").start(idleJvm())) {
                Attach.awaitFound(attach, Script.class.getName());
                assertThat(app.finish().out()).isEqualTo("paused\n");
                attach.finish().quietOutput();
            }
        }
    }

    @Test
    void anEmptyPidIsNotAMissingOne() throws Exception {
        for (String[] command :
                new String[][] {attach(""), attach("", OPTIONS), attach("programs=off", "record=off")}) {
            Child.Result result = sidecar().run(command);
            assertThat(result.status()).isEqualTo(2);
            assertThat(result.err()).contains("is not a PID");
        }
    }

    @Test
    void aMistypedPidIsWrongUsage() throws Exception {
        Child.Result result = sidecar().run(attach("12x"));
        assertThat(result.status()).isEqualTo(2);
        assertThat(result.err()).contains("12x");
        assertThat(result.out()).isEmpty();
    }
}
