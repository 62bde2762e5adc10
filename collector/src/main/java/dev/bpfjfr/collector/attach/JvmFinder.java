package dev.bpfjfr.collector.attach;

import static java.util.stream.Collectors.joining;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.KernelFiles;
import dev.bpfjfr.linux.PidNamespace;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Predicate;

/** Finds the one JVM in this PID namespace that runs an application. It only reads /proc. */
public final class JvmFinder {
    private static final long POLL_MILLIS = 100;

    private final Predicate<JavaCommand> isOurs;
    private final Consumer<String> say;
    private final CountDownLatch cancelled = new CountDownLatch(1);

    /**
     * @param ownJar the file name of the jar that this command runs from
     * @param ownCommands the names of that jar's commands
     * @param say gets text that the JVM has chosen
     */
    public JvmFinder(String ownJar, List<String> ownCommands, Consumer<String> say) {
        this.isOurs = command -> command.isBpfjfr(ownJar, ownCommands);
        this.say = say;
    }

    /** Any thread may call this, at any time. */
    public void cancel() {
        cancelled.countDown();
    }

    /**
     * Waits until the JVM has started, and returns its pid. Empty after {@link #cancel}.
     *
     * @throws BpfException if there are several
     */
    public OptionalInt await() throws BpfException, InterruptedException {
        if (!PidNamespace.ownsProc()) {
            throw new BpfException(
                    "look for a JVM", "/proc belongs to another PID namespace", "Mount one for this namespace.");
        }
        boolean waiting = false;
        while (!cancelled.await(waiting ? POLL_MILLIS : 0, TimeUnit.MILLISECONDS)) {
            List<JvmProcess> jvms = applications();
            if (jvms.size() > 1) {
                throw new BpfException(
                        "choose a JVM",
                        "this PID namespace has " + jvms.size() + ": "
                                + jvms.stream().map(JvmProcess::describe).collect(joining(", ")),
                        "Name one with 'attach PID'.");
            } else if (jvms.size() == 1 && jvms.get(0).hasStarted()) {
                say.accept("Found JVM " + jvms.get(0).describe() + ".");
                return OptionalInt.of(jvms.get(0).pid());
            } else if (!waiting) {
                say.accept("Waiting for a JVM to start in this PID namespace. For one in another, give its PID.");
                waiting = true;
            }
        }
        say.accept("Stopped waiting. Nothing was traced.");
        return OptionalInt.empty();
    }

    private List<JvmProcess> applications() {
        long self = ProcessHandle.current().pid();
        return KernelFiles.names("/proc").stream()
                .filter(name -> Character.isDigit(name.charAt(0)))
                .map(Integer::valueOf)
                .filter(pid -> pid != self)
                .sorted()
                .flatMap(pid -> JvmProcess.inThisNamespace(pid).stream())
                .filter(jvm -> !jvm.command().isTool() && !isOurs.test(jvm.command()))
                .toList();
    }
}
