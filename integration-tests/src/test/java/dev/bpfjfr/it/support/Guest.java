package dev.bpfjfr.it.support;

import dev.bpfjfr.it.apps.Script;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;

/** Runs a shell script under a Debian kernel in QEMU, for what the host's kernel lacks or must not be asked to do. */
public record Guest(String architecture, String kernel) {
    public static final Guest AMD64 = new Guest("amd64", System.getProperty("guest.kernel", "6.1"));
    public static final Guest AMD64_6_12 = new Guest("amd64", "6.12");
    public static final Guest ARM64 = new Guest("arm64", "6.1");

    /** Emulated, a Java stack takes ten to fifty times the CPU time, which the default budget rightly refuses. */
    public static final String STALLS_WITH_STACKS = "wait=on,programs=off,throttle=off";

    /** A command that runs {@link Script} under the agent. Emulation is slow, so the JVM is kept simple. */
    public static String java(String agentOptions, String steps) {
        return java(agentOptions, Script.class, steps);
    }

    public static String java(String agentOptions, Class<?> main, String steps) {
        return "java -XX:TieredStopAtLevel=1 -XX:+UseSerialGC -Xshare:auto '-javaagent:" + Built.JAR + "="
                + agentOptions + "' -cp " + Built.TEST_CLASSES + " " + main.getName() + " " + steps;
    }

    /** On one CPU whose time is counted in instructions, so that the agent's time limits do not depend on the host. */
    public Child.Result run(Path directory, String script) throws Exception {
        return run(directory, script, "--cpus", 1, "--clock", "instructions");
    }

    /** Several CPUs need the host's clock, by which everything takes fifty times as long, or more. */
    public Child.Result run(Path directory, int cpus, String script) throws Exception {
        return run(directory, script, "--cpus", cpus);
    }

    private Child.Result run(Path directory, String script, Object... machine) throws Exception {
        Files.writeString(directory.resolve("script.sh"), "set -e\n" + script);
        List<Object> command = new ArrayList<>(List.of(Built.ROOT.resolve("scripts/in-guest")));
        command.addAll(List.of("--arch", architecture, "--kernel", kernel, "--timeout", 420, "--share", Built.ROOT));
        if (architecture.equals("amd64")) {
            Path home = Jdk.V17.home();
            command.addAll(List.of("--env", "PATH=" + home + "/bin:/usr/sbin:/usr/bin:/run/applets"));
            Stream.of(Jdk.values())
                    .map(Jdk::home)
                    .filter(jdk -> !jdk.startsWith("/usr"))
                    .forEach(jdk -> command.addAll(List.of("--share", jdk)));
        }
        command.addAll(List.of(machine));
        command.addAll(List.of("--", "sh", "script.sh"));
        Child.Result result = Child.run(directory, command.toArray());
        // Drops the lines in which a first run reports its downloads.
        return new Child.Result(
                result.status(), result.out(), result.err().replaceAll("(?m)^in-guest: fetching .*\n", ""));
    }
}
