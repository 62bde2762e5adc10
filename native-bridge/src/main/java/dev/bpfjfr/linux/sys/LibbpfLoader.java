package dev.bpfjfr.linux.sys;

import com.sun.jna.Library;
import com.sun.jna.NativeLibrary;
import dev.bpfjfr.linux.Architecture;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.PrivateDirectory;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;

/** Finds a libbpf that is new enough: the system's, or else the jar's. */
final class LibbpfLoader {
    private static final String SONAME = "libbpf.so.1";
    private static final int MIN_MINOR_VERSION = 1;
    private static final int RTLD_NOW_LOCAL = 2;
    private static final String BUNDLE = "/native/" + Architecture.current().machine() + "/";

    /** The libraries that libbpf may depend on, in load order. */
    private static final List<String> DEPENDENCIES = List.of("libz.so.1", "libzstd.so.1", "libelf.so.1");

    private LibbpfLoader() {}

    static NativeLibrary load() throws BpfException {
        String system;
        try {
            return openSystemLibrary();
        } catch (UnsatisfiedLinkError e) {
            system = dlopenError(e);
        }
        try (PrivateDirectory directory = PrivateDirectory.create("the jar's libbpf")) {
            return openBundled(directory);
        } catch (UnsatisfiedLinkError e) {
            throw new BpfException(
                    "load " + SONAME,
                    "the system's gave \"" + system + "\", and the jar's \"" + dlopenError(e) + "\"",
                    "Install libbpf 1.1 or newer (Debian and Ubuntu: libbpf1).");
        }
    }

    private static NativeLibrary openSystemLibrary() {
        NativeLibrary library = open(SONAME);
        int minor = library.getFunction("libbpf_minor_version").invokeInt(new Object[0]);
        if (minor < MIN_MINOR_VERSION) {
            library.close();
            throw new UnsatisfiedLinkError("version 1." + minor + " is too old");
        }
        return library;
    }

    private static NativeLibrary openBundled(PrivateDirectory directory) throws BpfException {
        Path libbpf = directory.unpack(BUNDLE + SONAME);
        if (libbpf == null) {
            throw new UnsatisfiedLinkError(
                    "none was bundled for " + Architecture.current().machine());
        }
        // Loads the dependencies first. The dynamic loader then matches them by soname, without searching for them.
        List<NativeLibrary> dependencies = new ArrayList<>();
        try {
            for (String soname : DEPENDENCIES) {
                Path copy = directory.unpack(BUNDLE + soname);
                if (copy != null) {
                    dependencies.add(openDependency(soname, copy));
                }
            }
            return open(libbpf.toString());
        } finally {
            dependencies.forEach(NativeLibrary::close);
        }
    }

    /**
     * Prefers the system's library. Once the bundled copy is loaded, the application would also get that copy when it
     * asks for the same soname.
     */
    private static NativeLibrary openDependency(String soname, Path copy) {
        try {
            return open(soname);
        } catch (UnsatisfiedLinkError e) {
            return open(copy.toString());
        }
    }

    private static NativeLibrary open(String name) {
        return NativeLibrary.getInstance(name, Map.of(Library.OPTION_OPEN_FLAGS, RTLD_NOW_LOCAL));
    }

    /** Extracts the dlopen error, which comes first in JNA's list of all the places that it tried. */
    private static String dlopenError(UnsatisfiedLinkError error) {
        return String.valueOf(error.getMessage())
                .lines()
                .filter(line -> !line.startsWith("Unable to load library"))
                .findFirst()
                .orElse("not found");
    }
}
