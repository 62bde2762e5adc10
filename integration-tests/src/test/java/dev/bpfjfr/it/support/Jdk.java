package dev.bpfjfr.it.support;

import static java.util.Objects.requireNonNull;

import java.nio.file.Path;

/** The JDKs under test. {@code scripts/test} finds them and passes their homes in the environment. */
public enum Jdk {
    V17(17),
    /** With {@code -Dnewer.jdk=21}, that JDK takes its place. */
    V25(Integer.getInteger("newer.jdk", 25));

    private final int feature;

    Jdk(int feature) {
        this.feature = feature;
    }

    /** The version that really runs, such as 21. */
    public int feature() {
        return feature;
    }

    public Path home() {
        String variable = "JAVA" + feature + "_HOME";
        return Path.of(requireNonNull(System.getenv(variable), "Set " + variable + ", or run scripts/test"));
    }

    public String tool(String name) {
        return home().resolve("bin").resolve(name).toString();
    }
}
