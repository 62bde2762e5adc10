package dev.bpfjfr.it.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** The JDKs under test. {@code scripts/test} finds them and passes their homes in the environment. */
public enum Jdk {
    V17("JAVA17_HOME"),
    V25("JAVA25_HOME");

    private final String variable;

    Jdk(String variable) {
        this.variable = variable;
    }

    public Path home() {
        return Path.of(requireNonNull(System.getenv(variable), "Set " + variable + ", or run scripts/test"));
    }

    public String tool(String name) {
        return home().resolve("bin").resolve(name).toString();
    }
}
