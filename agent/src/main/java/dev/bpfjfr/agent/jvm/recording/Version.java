package dev.bpfjfr.agent.jvm.recording;

import static java.util.Objects.requireNonNull;

import java.io.IOException;
import java.io.InputStream;
import java.io.UncheckedIOException;
import java.util.Properties;

/** What the jar was built from. */
public record Version(String number, String commit) {
    public static Version ofThisJar() {
        Properties built = new Properties();
        try (InputStream in = requireNonNull(Version.class.getResourceAsStream("version.properties"))) {
            built.load(in);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return new Version(built.getProperty("version"), built.getProperty("commit"));
    }
}
