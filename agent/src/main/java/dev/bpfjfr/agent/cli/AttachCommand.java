package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.Features;
import dev.bpfjfr.agent.Prerequisites;
import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.agent.options.Options;
import dev.bpfjfr.analysis.reader.RepositoryChunks;
import dev.bpfjfr.collector.attach.AttachClient;
import dev.bpfjfr.collector.attach.AttachSettings;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import java.net.URISyntaxException;
import java.nio.file.Path;
import java.util.concurrent.Callable;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(
        name = "attach",
        header = "Trace a running JVM that has no privileges, until interrupted.",
        description =
                "The events go into the JVM's own recordings. If it has none, or with file=, one is started for the time, and written here at the end.")
final class AttachCommand implements Callable<Integer> {
    private static final long EXIT_TIMEOUT_SECONDS = 90;

    private final JdkAccess jdk;

    @Parameters(index = "0", paramLabel = "PID", description = "The JVM, as 'ps' shows it here.")
    int pid;

    @Parameters(
            index = "1",
            arity = "0..1",
            paramLabel = "OPTIONS",
            description = "Agent options, as after -javaagent.")
    String agentOptions = "";

    AttachCommand(JdkAccess jdk) {
        this.jdk = jdk;
    }

    @Override
    public Integer call() throws OptionException, BpfException, InterruptedException, URISyntaxException {
        Options options = Options.parse(agentOptions);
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
                options.file(pid),
                options.recording() != Options.Recording.OFF,
                options.requiresRecording(),
                options.strict(),
                RepositoryChunks::open);
        AttachClient client =
                new AttachClient(settings, System.out::println, message -> Console.warn(Terminal.harmless(message)));
        CompletableFuture<Integer> status = new CompletableFuture<>();
        Runtime.getRuntime().addShutdownHook(new Thread(() -> {
            client.finish();
            // Ctrl-C is the way to end this command, so the status is the command's and not the signal's.
            Runtime.getRuntime()
                    .halt(status.completeOnTimeout(1, EXIT_TIMEOUT_SECONDS, TimeUnit.SECONDS)
                            .join());
        }));
        try {
            client.run(pid, jar);
            status.complete(0);
        } catch (BpfException e) {
            Console.warn(Terminal.harmless(String.valueOf(e.getMessage())));
        } finally {
            status.complete(1);
        }
        return status.join();
    }
}
