package dev.bpfjfr.collector.attach;

import static java.nio.charset.StandardCharsets.ISO_8859_1;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.process.OtherProcess;
import java.io.IOException;
import java.io.InputStream;
import java.nio.file.Files;
import java.nio.file.InvalidPathException;
import java.nio.file.Path;
import java.util.List;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/**
 * Tells the user when loading the agent will cost a JVM its compiled code. An older HotSpot tracks which compiled
 * methods depend on a class only if an agent asked for that at start-up. Otherwise the first redefinition discards them
 * all (JDK-8324241). This cannot be avoided, because Flight Recorder redefines classes when it starts.
 */
final class DeoptimizationNotice {
    /** The flag that came with the fix. Looking for it also finds the fix where a vendor has backported it. */
    private static final String FIX = "AlwaysRecordEvolDependencies";

    private static final int MAX_LIBRARY_BYTES = 64 << 20;
    private static final int BLOCK_BYTES = 1 << 20;
    private static final int SECONDS_TO_CANCEL = 5;

    private final OtherProcess jvm;
    private final Consumer<String> say;

    DeoptimizationNotice(OtherProcess jvm, Consumer<String> say) {
        this.jvm = jvm;
        this.say = say;
    }

    /**
     * @param maps the lines of the JVM's {@code /proc/PID/maps}
     * @throws BpfException if the user has cancelled
     */
    void giveIfDue(List<String> maps) throws BpfException, InterruptedException {
        if (hasStartedFlightRecorder() || !lacksFix(maps)) {
            return;
        }
        boolean otherAgent = maps.stream().anyMatch(line -> line.matches(".*/lib(instrument|jdwp)\\.so.*"));
        say.accept("This JVM will discard all its compiled code, and run slower until it has compiled it again"
                + " (JDK-8324241), unless " + (otherAgent ? "its other agent" : "a native agent")
                + " can redefine classes. To avoid that, start it with"
                + " -javaagent:bpfjfr.jar=programs=off,stalls=off,record=off.");
        if (isAtTerminal() && isCancelled()) {
            throw jvm.failure("the command was interrupted", "The JVM is as it was.");
        }
    }

    private boolean hasStartedFlightRecorder() {
        return JvmProcess.threadNames(jvm.proc("task")).contains("JFR Periodic Ta");
    }

    /** False if that cannot be told, as when the library has been replaced since the JVM started. */
    private boolean lacksFix(List<String> maps) {
        String mapping = maps.stream()
                .filter(line -> line.endsWith("/libjvm.so"))
                .findFirst()
                .orElse(null);
        if (mapping == null) {
            return false;
        }
        try (InputStream library =
                Files.newInputStream(jvm.openablePath(Path.of(mapping.substring(mapping.indexOf('/'))), null))) {
            String overlap = "";
            for (int read = 0; read < MAX_LIBRARY_BYTES; read += BLOCK_BYTES) {
                byte[] block = library.readNBytes(BLOCK_BYTES);
                String text = overlap + new String(block, ISO_8859_1);
                if (text.contains(FIX)) {
                    return false;
                } else if (block.length < BLOCK_BYTES) {
                    return true;
                }
                overlap = text.substring(text.length() - FIX.length());
            }
            return false;
        } catch (IOException | InvalidPathException e) {
            return false;
        }
    }

    /** {@link System#console()} is no test of this from JDK 22 on. */
    private static boolean isAtTerminal() {
        return String.valueOf(KernelFiles.link("/proc/self/fd/1")).matches("/dev/(pts/|tty).*");
    }

    private boolean isCancelled() throws InterruptedException {
        CountDownLatch cancelled = new CountDownLatch(1);
        try {
            Runtime.getRuntime().addShutdownHook(new Thread(cancelled::countDown));
        } catch (IllegalStateException alreadyInterrupted) {
            return true;
        }
        say.accept("Press Ctrl-C within " + SECONDS_TO_CANCEL + " s to leave it alone.");
        return cancelled.await(SECONDS_TO_CANCEL, TimeUnit.SECONDS);
    }
}
