package dev.bpfjfr.it.support;

import static org.assertj.core.api.Assertions.assertThat;

import dev.bpfjfr.it.apps.Script;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.attribute.PosixFilePermission;
import java.nio.file.attribute.PosixFilePermissions;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;

/** Builds and runs the command line of a JVM with the packaged agent. */
public final class Jvm {
    private final Jdk jdk;
    private final Path directory;
    private final List<String> wrapper = new ArrayList<>();
    private final List<String> flags = new ArrayList<>();
    private Class<?> main = Script.class;
    private Path jar = Built.JAR;
    private boolean attaches;
    private boolean isUnprivileged;
    private String attachOptions;

    public Jvm(Jdk jdk, Path directory) {
        this.jdk = jdk;
        this.directory = directory;
    }

    /** With "attach", the agent that follows is not on the command line but attached before the first step. */
    public Jvm by(String way) {
        attaches = way.equals("attach");
        return this;
    }

    public Jvm agent(String options) {
        if (attaches) {
            attachOptions = options;
            return flags("-XX:+EnableDynamicAgentLoading");
        }
        return flags("-javaagent:" + jar + (options.isEmpty() ? "" : "=" + options));
    }

    /** The jar for the agents that follow. */
    public Jvm jar(Path copy) {
        jar = copy;
        return this;
    }

    /** Runs {@code java} in a mount namespace of its own, which {@code script} prepares. */
    public Jvm mounting(String script) {
        return under("unshare", "--mount", "sh", "-ec", script + "\nexec \"$@\"", "sh");
    }

    /** As nobody, with no capability, and with bpf(2) and perf_event_open(2) refused, as in a stock container. */
    public Jvm unprivileged() throws IOException {
        return unprivileged("");
    }

    /** @param script prepares its mount namespace */
    public Jvm unprivileged(String script) throws IOException {
        isUnprivileged = true;
        Files.setPosixFilePermissions(directory, PosixFilePermissions.fromString("rwxrwxrwx"));
        return mounting(reachableByAll(Built.ROOT, jdk.home(), directory) + script)
                .under(
                        "setpriv",
                        "--reuid=65534",
                        "--regid=65534",
                        "--clear-groups",
                        "--bounding-set=-all",
                        "--no-new-privs")
                .under(Built.SECCOMP.toString());
    }

    /** A script that replaces each private directory above these with an open one that holds only them. */
    private static String reachableByAll(Path... wanted) throws IOException {
        StringBuilder opening = new StringBuilder();
        Set<String> covering = new TreeSet<>();
        StringBuilder binding = new StringBuilder();
        for (int i = 0; i < wanted.length; i++) {
            for (Path above = wanted[i].getParent(); above != null; above = above.getParent()) {
                if (!Files.getPosixFilePermissions(above).contains(PosixFilePermission.OTHERS_EXECUTE)) {
                    covering.add("mkdir -p '%1$s'; mount -t tmpfs none '%1$s'\n".formatted(above));
                }
            }
            opening.append("exec %d<'%s'\n".formatted(7 + i, wanted[i]));
            binding.append("mkdir -p '%2$s'; mount -c --bind /proc/self/fd/%1$d '%2$s'; exec %1$d<&-\n"
                    .formatted(7 + i, wanted[i]));
        }
        return "umask 022\n" + opening + String.join("", covering) + binding;
    }

    /** The agent, writing to the file that {@link #recorded()} reads. */
    public Jvm recording(String options) {
        return agent("file=recording.jfr," + options);
    }

    public Jvm flags(String... more) {
        flags.addAll(List.of(more));
        return this;
    }

    /** Makes JFR count nanoseconds, and not TSC cycles as it does on most Intel hosts. */
    public Jvm withNanosecondTicks() {
        return flags("-XX:+UnlockExperimentalVMOptions", "-XX:-UseFastUnorderedTimeStamps");
    }

    /** Runs {@code java} through another command, such as {@code unshare}. */
    public Jvm under(String... command) {
        wrapper.addAll(List.of(command));
        return this;
    }

    public Jvm main(Class<?> type) {
        main = type;
        return this;
    }

    private List<String> command(List<String> program) {
        List<String> command = new ArrayList<>(wrapper);
        command.add(jdk.tool("java"));
        command.addAll(flags);
        command.addAll(program);
        return command;
    }

    /** Starts a program that is not among the tests' classes, such as {@code -jar app.jar}. */
    public Child launch(List<String> program) throws Exception {
        return new Child(directory, command(program));
    }

    public Child start(String... steps) throws Exception {
        List<String> command = command(List.of("-cp", Built.TEST_CLASSES.toString(), main.getName()));
        if (!attaches) {
            command.addAll(List.of(steps));
            return new Child(directory, command);
        }
        command.add("pause");
        command.addAll(List.of(steps));
        Child app = new Child(directory, command);
        app.awaitLine("paused");
        app.accompany(Attach.start(directory, app.pid(), attachOptions));
        app.resume();
        return app;
    }

    public Child.Result run(String... steps) throws Exception {
        try (Child child = start(steps)) {
            return child.finish();
        }
    }

    /** Runs the steps, expects no complaint, and reads the recording. */
    public Recorded record(String... steps) throws Exception {
        assertThat(run(steps).quietOutput()).doesNotContain("[warning]", "[error]");
        return recorded();
    }

    /** @param tiedTypes see {@link Recorded#read} */
    public Recorded recorded(String... tiedTypes) throws Exception {
        Path file = directory.resolve("recording.jfr");
        if (isUnprivileged) {
            Files.setOwner(file, Files.getOwner(directory));
        }
        return Recorded.read(file, tiedTypes);
    }

    public String jcmd(Child target, String... command) throws Exception {
        return Child.run(
                        directory,
                        Stream.concat(Stream.of(jdk.tool("jcmd"), target.pid()), Stream.of(command))
                                .toArray())
                .quietOutput();
    }

    public Recorded dump(Child target) throws Exception {
        Path file = Files.createTempFile(directory, "dump", ".jfr");
        // The JVM may be another user's.
        Files.delete(file);
        jcmd(target, "JFR.dump", "filename=" + file);
        return Recorded.read(file);
    }
}
