package dev.bpfjfr.agent.cli;

import dev.bpfjfr.agent.console.Console;
import dev.bpfjfr.agent.jvm.recording.Version;
import dev.bpfjfr.agent.options.OptionException;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.jfr.hotspot.JdkAccess;
import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.protocol.messages.FeatureStatus;
import java.lang.instrument.Instrumentation;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.ScopeType;

/** {@code java -jar bpfjfr.jar COMMAND}. */
@Command(
        name = "java -jar bpfjfr.jar",
        versionProvider = Main.VersionProvider.class,
        synopsisSubcommandLabel = "COMMAND",
        description = "Puts the Linux kernel's side of the story into JDK Flight Recorder.",
        footer = "%nTo record: java -javaagent:bpfjfr.jar[=OPTIONS] -jar app.jar")
public final class Main {
    @CommandLine.Option(
            names = {"-h", "--help"},
            usageHelp = true,
            scope = ScopeType.INHERIT,
            description = "Show this help.")
    boolean help;

    @CommandLine.Option(
            names = {"-V", "--version"},
            versionHelp = true,
            description = "Show the version and the commit.")
    boolean version;

    private Main() {}

    static final class VersionProvider implements CommandLine.IVersionProvider {
        @Override
        public String[] getVersion() {
            Version built = Version.ofThisJar();
            return new String[] {"bpfjfr " + built.number() + " (commit " + built.commit() + ")"};
        }
    }

    /** The launcher calls this by reflection. Returns 0 for success, 1 for failure and 2 for wrong usage. */
    public static int run(String[] arguments, @Nullable Instrumentation instrumentation) {
        if (instrumentation == null) {
            Console.warn("Cannot run from the class path. Use 'java -jar bpfjfr.jar'.");
            return CommandLine.ExitCode.USAGE;
        }
        JdkAccess jdk = new JdkAccess(instrumentation);
        return new CommandLine(new Main())
                .addSubcommand(new Doctor(jdk))
                .addSubcommand(new ListCommand(jdk))
                .addSubcommand(new ExplainCommand())
                .addSubcommand(new ReportCommand())
                .addSubcommand(new ExportCommand())
                .addSubcommand(new ProgramsCommand())
                .addSubcommand(new AnnotateCommand())
                .addSubcommand(new BtfCommand())
                .addSubcommand(new AttachCommand(jdk))
                .setExpandAtFiles(false)
                .setExecutionExceptionHandler((e, command, parsed) -> {
                    boolean expected = e instanceof BpfException
                            || e instanceof RecordingException
                            || e instanceof OptionException;
                    Console.warn(Terminal.harmless(String.valueOf(
                            expected
                                    ? e.getMessage()
                                    : FeatureStatus.crashed(command.getCommandName(), true, e)
                                            .reason())));
                    return e instanceof OptionException ? CommandLine.ExitCode.USAGE : CommandLine.ExitCode.SOFTWARE;
                })
                .execute(arguments);
    }
}
