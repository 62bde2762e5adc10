package dev.bpfjfr.it.support;

import java.nio.file.FileSystem;
import java.nio.file.FileSystems;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardCopyOption;

/** Takes libbpf away from a JVM, or gives it one that is no good. */
public final class Libraries {
    private Libraries() {}

    /** A line for {@link Jvm#mounting} that puts another file in the place of a system library. */
    public static String cover(String soname, Object file) {
        return "mount --bind " + file + " /usr/lib/" + Built.HOST + "-linux-gnu/" + soname + "\n";
    }

    public static Path compile(Path directory, String source) throws Exception {
        Files.writeString(directory.resolve("fake.c"), source);
        Child.run(directory, "clang", "-shared", "-fPIC", "fake.c", "-o", "fake.so")
                .quietOutput();
        return directory.resolve("fake.so");
    }

    /** A JVM whose system has no libbpf, and whose jar's needs a function that the C library lacks, as with musl. */
    public static Jvm withoutLibbpf(Path directory) throws Exception {
        Path jar = Files.copy(Built.JAR, directory.resolve("agent.jar"));
        try (FileSystem zip = FileSystems.newFileSystem(jar)) {
            Files.copy(
                    compile(directory, "void only_in_glibc(void); void call(void) { only_in_glibc(); }"),
                    zip.getPath("META-INF/bpfjfr/native", Built.HOST, "libbpf.so.1"),
                    StandardCopyOption.REPLACE_EXISTING);
        }
        return new Jvm(Jdk.V17, directory).jar(jar).mounting(cover("libbpf.so.1", "/dev/null"));
    }
}
