package dev.bpfjfr.agent.cli;

import picocli.CommandLine;

/** A command that prints what it finds in a recording. */
abstract class PrintingCommand extends RecordingCommand {
    @CommandLine.Option(names = "--json", description = "Print JSON.")
    boolean json;
}
