package dev.bpfjfr.it.support;

import dev.bpfjfr.linux.Architecture;
import java.nio.file.Path;

/** Where the build puts things. Tests run in their module's directory. */
public final class Built {
    public static final Path ROOT = Path.of("").toAbsolutePath().getParent();
    public static final Path JAR = ROOT.resolve("agent/target/bpfjfr.jar");
    public static final Path PLUGIN = ROOT.resolve("jmc-plugin/target/bpfjfr-jmc.jar");
    public static final Path TEST_CLASSES = ROOT.resolve("integration-tests/target/test-classes");
    public static final Path LOADER = ROOT.resolve("integration-tests/target/test-bpf/loader");
    public static final Path PLANTER = ROOT.resolve("integration-tests/target/test-bpf/planter");
    public static final Path ATTACHER = ROOT.resolve("integration-tests/target/test-bpf/attacher");
    public static final Path SECCOMP = ROOT.resolve("integration-tests/target/test-bpf/seccomp");
    public static final Path DEAF = ROOT.resolve("integration-tests/target/test-bpf/deaf");
    public static final Path WORKLOAD = ROOT.resolve("integration-tests/target/test-bpf/libworkload.so");
    public static final Path SCARCE = ROOT.resolve("integration-tests/target/test-bpf/libscarce.so");
    public static final Path PERF_STYLE_SOURCE = ROOT.resolve("integration-tests/src/test/c/perf_style.c");
    public static final Path PERF_STYLE_OBJECT = ROOT.resolve("integration-tests/target/test-bpf/perf_style.o");
    public static final Path PLAIN_SERVERS = ROOT.resolve("test-services/plain/target");
    public static final Path SPRING_SERVICE = ROOT.resolve("test-services/spring/target/spring-service-boot.jar");
    public static final String HOST = Architecture.current().machine();

    private Built() {}

    public static Path object(String name) {
        return ROOT.resolve("integration-tests/target/test-bpf/" + HOST + "/" + name + ".bpf.o");
    }

    public static Path sample(String machine, String name) {
        return ROOT.resolve("samples/target/bpf/" + machine + "/" + name + ".bpf.o");
    }

    /** The options that run a test object on the JVM itself. */
    public static String load(String name) {
        return "load=" + object(name) + ",var.target_pid=%p";
    }
}
