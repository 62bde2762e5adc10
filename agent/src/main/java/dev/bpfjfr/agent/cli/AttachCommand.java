package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.Prerequisites;
import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.analysis.reader.RepositoryChunks;
import dev.bpfjfr.collector.attach.AttachClient;
import dev.bpfjfr.collector.attach.AttachSettings;
import dev.bpfjfr.collector.attach.JvmFinder;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.List;
import java.util.OptionalInt;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.Parameters;
import picocli.CommandLine.Spec;

@Command(
        name = "attach",
        header = "Trace a running JVM that has no privileges, until interrupted.",
        customSynopsis = {
            "java -jar bpfjfr.jar attach [-h] PID [OPTIONS]",
            "   or: java -jar bpfjfr.jar attach [-h] [OPTIONS]"
        },
        description =
                "The events go into the JVM's own recordings. If it has none, or with file=, one is started for the time, and written here at the end.")
final class AttachCommand implements Callable<Integer> {
    private static final long EXIT_TIMEOUT_SECONDS = 90;

    private final JdkAccess jdk;

    @Spec
    @Nullable
    CommandSpec spec;

    @Parameters(
            index = "0",
            arity = "0..1",
            paramLabel = "PID",
            description =
                    "The JVM, as 'ps' shows it here. Without it, the command waits for the one JVM in its own PID namespace.")
    @Nullable
    String first;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OPTIONS",
            description = "Agent options, as after -javaagent.")
    @Nullable
    String second;

    AttachCommand(JdkAccess jdk) {
        this.jdk = jdk;
    }

    @Override
    public Integer call() throws OptionException, BpfException, InterruptedException, URISyntaxException {
        OptionalInt named = namedPid();
        Options options = Options.parse(requireNonNullElse(named.isPresent() ? second : first, ""));
        Prerequisites.checkPlatform();
        Prerequisites.enableNativeCalls(jdk);
        Path jar = Path.of(AttachCommand.class
                .getProtectionDomain()
                .getCodeSource()
                .getLocation()
                .toURI());
        AttachSettings settings = new AttachSettings(
                Features.of(options),
                options.asText(),
                options::file,
                options.recording() != Options.Recording.OFF,
                options.requiresRecording(),
                options.strict(),
                RepositoryChunks::open);
        AttachClient client =
                new AttachClient(settings, System.out::println, message -> Console.warn(Terminal.harmless(message)));
        JvmFinder finder = new JvmFinder(
                String.valueOf(jar.getFileName()),
                List.copyOf(requireNonNull(spec).root().subcommands().keySet()),
                line -> System.out.println(Terminal.harmless(line)));
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            finder.cancel();
            client.finish();
            // Ctrl-C is the way to end this command, so the status is the command's and not the signal's.
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(1, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                            .join());
        }));
        try {
            OptionalInt pid = named.isPresent() ? named : finder.await();
            if (pid.isPresent()) {
                client.run(pid.getAsInt(), jar);
            }
            status.complete(0);
        } catch (BpfException e) {
            Console.warn(Terminal.harmless(String.valueOf(e.getMessage())));
        } finally {
            status.complete(1);
        }
        return status.join();
    }

    /** An empty argument is a wrong PID, so that {@code attach "$PID"} with no such variable traces no other JVM. */
    private OptionalInt namedPid() {
        if (first == null || (second == null && !first.matches("[-+]?\\d*"))) {
            return OptionalInt.empty();
        }
        try {
            return OptionalInt.of(Integer.parseInt(first));
        } catch (NumberFormatException e) {
            throw new ParameterException(
                    requireNonNull(spec).commandLine(),
                    "Cannot attach: '" + Terminal.harmless(first)
                            + "' is not a PID. Give a number or leave it out, and join the options with commas.");
        }
    }
}
