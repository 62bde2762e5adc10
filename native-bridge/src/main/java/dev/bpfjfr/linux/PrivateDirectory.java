package dev.bpfjfr.linux;

import java.io.File;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/** A temporary directory that only this user can enter. Closing deletes it, with the files in it. */
public final class PrivateDirectory implements Resource {
    /** JNA's own setting, which an application that uses JNA on a host with a noexec /tmp has already set. */
    private static final String SETTING = "-Djna.tmpdir";

    private final Path path;

    private PrivateDirectory(Path path) {
        this.path = path;
    }

    /**
     * Creates a directory that libraries can be loaded from, under the first parent that is writable and not noexec.
     */
    public static PrivateDirectory create(String purpose) throws BpfException {
        List<String> refusals = new ArrayList<>();
        for (Path parent : parents()) {
            try {
                PrivateDirectory directory = new PrivateDirectory(Files.createTempDirectory(parent, "bpfjfr-"));
                if (directory.allowsExecution()) {
                    return directory;
                }
                directory.close();
                refusals.add(parent + " is mounted noexec or full");
            } catch (IOException e) {
                refusals.add(parent + (Files.exists(parent) ? " is not writable" : " does not exist"));
            }
        }
        throw new BpfException(
                "unpack " + purpose,
                String.join(", and ", refusals),
                "Set " + SETTING + " to a directory that is writable and not mounted noexec.");
    }

    private static List<Path> parents() {
        // The literal "jna.tmpdir" would be renamed by shading, along with JNA's own property names.
        String chosen = System.getProperty(SETTING.substring("-D".length()));
        if (chosen != null) {
            return List.of(Path.of(chosen).toAbsolutePath());
        }
        Path temporary = Path.of(System.getProperty("java.io.tmpdir")).toAbsolutePath();
        // For a user without a passwd entry, user.home is "?".
        Path home = Path.of(System.getProperty("user.home", "?"));
        return home.isAbsolute() && !home.equals(temporary) ? List.of(temporary, home) : List.of(temporary);
    }

    private boolean allowsExecution() {
        File trial = path.resolve("trial").toFile();
        try {
            Files.write(trial.toPath(), new byte[1]);
            return trial.setExecutable(true) && trial.canExecute();
        } catch (IOException e) {
            return false;
        }
    }

    public Path path() {
        return path;
    }

    /** Copies a resource of the jar here, and returns the copy. Null if the jar has no such resource. */
    public @Nullable Path unpack(String resource) throws BpfException {
        Path copy = path.resolve(resource.substring(resource.lastIndexOf('/') + 1));
        try (InputStream in = PrivateDirectory.class.getResourceAsStream(resource)) {
            if (in == null) {
                return null;
            }
            Files.copy(in, copy);
            return copy;
        } catch (IOException e) {
            throw new BpfException(
                    "unpack " + copy, String.valueOf(e.getMessage()), "Make room there, or set " + SETTING + ".");
        }
    }

    @Override
    public void close() {
        for (String name : KernelFiles.names(path.toString())) {
            path.resolve(name).toFile().delete();
        }
        path.toFile().delete();
    }
}
