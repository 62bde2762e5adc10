package dev.bpfjfr.linux.sys;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PrivateDirectory;

/** Loads JNA's native library. By default, JNA would unpack it into a shared directory that it never removes. */
public final class Jna {
    /** JNA's {@code jna.tmpdir} property, with the prefix that shading adds. */
    private static final String DIRECTORY = "bpfjfr.jna.tmpdir";

    private Jna() {}

    /** Must be the first use of JNA. */
    public static void load() throws BpfException {
        try (PrivateDirectory directory = PrivateDirectory.create("JNA's native library")) {
            System.setProperty(DIRECTORY, directory.path().toString());
            Syscall.GETPID.call();
        } catch (LinkageError e) {
            throw new BpfException(
                    "load JNA's native library",
                    String.valueOf(e.getMessage()).replace('\n', ' '),
                    "It needs glibc, and room where it is unpacked, which -Djna.tmpdir can move.");
        } finally {
            System.clearProperty(DIRECTORY);
        }
    }
}
