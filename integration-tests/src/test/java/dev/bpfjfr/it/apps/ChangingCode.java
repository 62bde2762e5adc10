package dev.bpfjfr.it.apps;

import java.io.IOException;
import java.io.RandomAccessFile;
import java.io.UncheckedIOException;
import java.lang.instrument.ClassDefinition;
import java.lang.instrument.Instrumentation;
import java.net.URL;
import java.net.URLClassLoader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.function.Consumer;

/**
 * Seeks from a class that is replaced at once, so that the JVM puts another's methods where its own were. The directories
 * {@code version0} and so on hold the versions, whose class files are all of one size.
 */
public final class ChangingCode {
    public static final int VERSIONS = 8;

    private static Instrumentation instrumentation;

    private ChangingCode() {}

    public static void premain(String options, Instrumentation given) {
        instrumentation = given;
    }

    /** Its frames are {@code NAME.inner} at a line that tells the version, and {@code NAME.accept} at the next. */
    public static String source(String name, int version) {
        return "\n".repeat(version) + """
                public class %s implements java.util.function.Consumer<Runnable> {
                    private void inner(Runnable seek) { seek.run(); }
                    public void accept(Runnable seek) { inner(seek); } }
                """.formatted(name);
    }

    public static void main(String[] arguments) throws Exception {
        boolean unloads = arguments[0].equals("unload");
        try (RandomAccessFile file = new RandomAccessFile("/dev/zero", "r")) {
            Consumer<Runnable> lasting = unloads ? null : load("Changing", 0);
            for (int round = 0; round < Integer.parseInt(arguments[1]); round++) {
                int version = round % VERSIONS;
                long mark = KnownStacks.MARK + round;
                if (!unloads) {
                    byte[] bytes = Files.readAllBytes(Path.of("version" + version, "Changing.class"));
                    instrumentation.redefineClasses(new ClassDefinition(lasting.getClass(), bytes));
                }
                // Now and then the class stays for long enough that its stack is certain.
                boolean lingers = round % 50 == 49;
                Thread.sleep(lingers ? 300 : 0);
                (unloads ? load("Changing" + version, version) : lasting).accept(() -> seek(file, mark));
                Thread.sleep(lingers ? 300 : 0);
                System.gc();
            }
        }
    }

    @SuppressWarnings("unchecked")
    private static Consumer<Runnable> load(String name, int version) throws Exception {
        try (URLClassLoader loader = new URLClassLoader(
                new URL[] {Path.of("version" + version).toUri().toURL()})) {
            return (Consumer<Runnable>) loader.loadClass(name).getConstructor().newInstance();
        }
    }

    private static void seek(RandomAccessFile file, long mark) {
        try {
            file.seek(mark);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
