package dev.bpfjfr.it.support;

import com.google.gson.Gson;
import dev.bpfjfr.it.apps.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/**
 * Runs a command under runc, set up as an engine does it. By default that is as in a restricted pod: user 1000, no
 * capabilities, no new privileges, a seccomp profile, a read-only root, and noexec on /tmp and on the volume. The image
 * is the host's /usr and /etc, with the jar and the tests' classes.
 */
public final class Container {
    public static final int USER = 1000;
    public static final String JAR = "/opt/bpfjfr.jar";
    public static final String CLASSES = "/app";

    /** Where every container of a test has {@link #volume}. */
    public static final String VOLUME = "/recordings";

    /**
     * Runs in a private mount namespace. With cgroupfs read-only there, runc cannot change the host's cgroups, and
     * --rootless lets it go on without one. So a container has no limits: test those in a guest.
     */
    private static final String RUN = """
            cgroups=$(findmnt -rn -t cgroup,cgroup2 -o TARGET)
            for mount in $cgroups; do mount -o remount,bind,ro "$mount"; done
            cd "$1"
            mount -t tmpfs none state
            if [ -d tracefs ]; then mount -t tracefs none tracefs; fi
            exec runc --root state --log runc.log --rootless=true run "${1##*/}"
            """;

    private final Path directory;
    private final List<String> environment = new ArrayList<>();
    private Jdk jdk = Jdk.V17;
    private int user = USER;
    private List<String> capabilities = List.of();
    private SeccompProfile seccomp = SeccompProfile.BY_CAPABILITY;
    private List<Map<String, String>> pidNamespace = List.of(Map.of("type", "pid"));
    private boolean executableTmp;
    private boolean tracefs;

    public Container(Path directory) {
        this.directory = directory;
    }

    /** The host's side of the volume, which only {@link #USER} may write to. */
    public static Path volume(Path directory) throws IOException {
        Path volume = directory.resolve("volume");
        if (!Files.exists(volume)) {
            Files.setPosixFilePermissions(Files.createDirectory(volume), PosixFilePermissions.fromString("rwxr-xr-x"));
            Files.setAttribute(volume, "unix:uid", USER);
        }
        return volume;
    }

    /** A pod's first process, whose PID namespace the others join. */
    public static Child pod(Path directory) throws Exception {
        Child pause = new Container(directory).start("sh", "-c", "echo started; exec cat");
        pause.awaitLine("started");
        return pause;
    }

    /** The host's pid for the container's first process, which must have printed something. */
    public static long pid(Child container) {
        return ProcessHandle.of(container.pid())
                .orElseThrow()
                .children()
                .findFirst()
                .orElseThrow()
                .pid();
    }

    /** A command for {@link #start}. */
    public static String[] java(Class<?> main, String... steps) {
        return Stream.concat(
                        Stream.of("java", "-XX:TieredStopAtLevel=1", "-cp", CLASSES, main.getName()), Stream.of(steps))
                .toArray(String[]::new);
    }

    /** A JVM that says "paused", and ends with its standard input. */
    public static String[] idleJvm() {
        return java(Script.class, "pause");
    }

    public static String[] attach(String... arguments) {
        return Stream.concat(Stream.of("java", "-XX:TieredStopAtLevel=1", "-jar", JAR, "attach"), Stream.of(arguments))
                .toArray(String[]::new);
    }

    public Container jdk(Jdk other) {
        jdk = other;
        return this;
    }

    public Container user(int id) {
        user = id;
        return this;
    }

    /**
     * As {@code --cap-drop=ALL} with {@code --cap-add}. Like Docker and Kubernetes, this makes none ambient.
     *
     * @param names as in {@code "BPF PERFMON"}
     */
    public Container capabilities(String names) {
        capabilities = Stream.of(names.split(" ")).map(name -> "CAP_" + name).toList();
        return this;
    }

    public Container seccomp(SeccompProfile profile) {
        seccomp = profile;
        return this;
    }

    public Container javaToolOptions(String options) {
        environment.add("JAVA_TOOL_OPTIONS=" + options);
        return this;
    }

    /** As {@code --pid=container:NAME} or {@code shareProcessNamespace}. */
    public Container joining(Child other) {
        pidNamespace = List.of(Map.of("type", "pid", "path", "/proc/" + pid(other) + "/ns/pid"));
        return this;
    }

    /** As {@code --pid=host} or {@code hostPID}. Always give {@code attach} a PID there. */
    public Container hostPid() {
        pidNamespace = List.of();
        return this;
    }

    /** As {@code --tmpfs /tmp:exec} or an emptyDir. Both sides unpack a native library there to use BPF. */
    public Container executableTmp() {
        executableTmp = true;
        return this;
    }

    /** Binds the node's /sys/kernel/tracing, read-only. */
    public Container tracefs() {
        tracefs = true;
        return this;
    }

    /** Signals and standard input reach the container's first process, except for SIGKILL: see {@link #kill}. */
    public Child start(String... command) throws IOException {
        return new Child(directory, prepare(command));
    }

    public Child.Result run(String... command) throws Exception {
        try (Child child = start(command)) {
            return child.finish();
        }
    }

    public static Child.Result kill(Child container) throws Exception {
        ProcessHandle.of(pid(container)).orElseThrow().destroyForcibly();
        return container.finish();
    }

    /** Writes the bundle, and returns the command that runs it, on the host or in a guest. */
    public List<String> prepare(String... command) throws IOException {
        Path bundle = Files.createTempDirectory(directory, "bpfjfr-container");
        Files.createDirectory(bundle.resolve("state"));
        Path root = Files.createDirectory(bundle.resolve("rootfs"));
        for (String name : List.of("bin", "sbin", "lib", "lib64")) {
            Files.createSymbolicLink(root.resolve(name), Path.of("usr", name));
        }
        Map<String, Object> config = Map.of(
                "ociVersion", "1.0.2",
                "root", Map.of("path", "rootfs", "readonly", true),
                "hostname", "localhost",
                "process", process(command),
                "mounts", mounts(bundle),
                "linux", linux());
        Files.writeString(bundle.resolve("config.json"), new Gson().toJson(config));
        Path script = Files.writeString(bundle.resolve("run.sh"), RUN);
        return List.of("unshare", "--mount", "sh", "-e", script.toString(), bundle.toString());
    }

    private Map<String, Object> process(String... command) {
        List<String> variables = new ArrayList<>(environment);
        variables.add("PATH=" + jdk.home() + "/bin:/usr/sbin:/usr/bin");
        return Map.of(
                "args",
                command,
                "env",
                variables,
                "cwd",
                "/",
                "user",
                Map.of("uid", user, "gid", user),
                "noNewPrivileges",
                true,
                "capabilities",
                Map.of("bounding", capabilities, "permitted", capabilities, "effective", capabilities));
    }

    private List<Object> mounts(Path bundle) throws IOException {
        List<Object> mounts = new ArrayList<>(List.of(
                mount("proc", "proc", "/proc", "nosuid,noexec,nodev"),
                mount("tmpfs", "tmpfs", "/dev", "nosuid,mode=755"),
                mount("tmpfs", "shm", "/dev/shm", "nosuid,noexec,nodev,mode=1777"),
                mount("sysfs", "sysfs", "/sys", "nosuid,noexec,nodev,ro"),
                mount("cgroup", "cgroup", "/sys/fs/cgroup", "nosuid,noexec,nodev,ro"),
                mount("tmpfs", "tmpfs", "/tmp", "nosuid,nodev,mode=1777" + (executableTmp ? "" : ",noexec")),
                mount("bind", "/usr", "/usr", "rbind,ro"),
                mount("bind", "/etc", "/etc", "rbind,ro"),
                mount("bind", Built.JAR, JAR, "bind,ro"),
                mount("bind", Built.TEST_CLASSES, CLASSES, "bind,ro"),
                mount("bind", volume(directory), VOLUME, "bind,nosuid,noexec,nodev")));
        if (!jdk.home().startsWith("/usr")) {
            mounts.add(mount("bind", jdk.home(), jdk.home().toString(), "rbind,ro"));
        }
        if (tracefs) {
            mounts.add(
                    mount("bind", Files.createDirectory(bundle.resolve("tracefs")), "/sys/kernel/tracing", "bind,ro"));
        }
        return mounts;
    }

    private static Map<String, Object> mount(String type, Object source, String destination, String options) {
        return Map.of(
                "type", type, "source", source.toString(), "destination", destination, "options", options.split(","));
    }

    private Map<String, Object> linux() throws IOException {
        List<Object> namespaces = new ArrayList<>(pidNamespace);
        Stream.of("mount", "network", "ipc", "uts", "cgroup").forEach(type -> namespaces.add(Map.of("type", type)));
        return Map.of(
                "namespaces", namespaces,
                "seccomp", seccomp.resolve(capabilities),
                "maskedPaths",
                        List.of("/proc/kcore", "/proc/keys", "/proc/timer_list", "/proc/sched_debug", "/sys/firmware"),
                "readonlyPaths", List.of("/proc/bus", "/proc/fs", "/proc/irq", "/proc/sys", "/proc/sysrq-trigger"));
    }
}
