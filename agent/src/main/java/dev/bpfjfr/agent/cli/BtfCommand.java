package dev.bpfjfr.agent.cli;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedBtf;
import java.io.IOException;
import java.nio.file.FileAlreadyExistsException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.StandardOpenOption;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "btf", header = "Export a BPF program's BTF, for 'bpftool btf dump file'.")
final class BtfCommand extends PrintingCommand {
    @Parameters(index = "1", paramLabel = "PROGRAM", description = "Its name or id.")
    String wanted = "";

    @Parameters(index = "2", paramLabel = "OUT", description = "The file to create.")
    Path out = Path.of("");

    @Override
    public Integer call() throws RecordingException {
        ProgramCatalog catalog = new ProgramCatalog();
        RecordedBtf recorded = new RecordedBtf();
        read(catalog.and(recorded));
        byte[] btf = recorded.of(choose(catalog, wanted));
        try {
            Files.write(out, btf, StandardOpenOption.CREATE_NEW);
        } catch (IOException e) {
            String cause =
                    e instanceof FileAlreadyExistsException ? "it exists" : "its directory is missing or not writable";
            throw new RecordingException("Cannot create " + out + ": " + cause + ". Choose another name.");
        }
        if (json) {
            Terminal.printJson(writer -> writer.beginObject()
                    .name("file")
                    .value(out.toString())
                    .name("bytes")
                    .value(btf.length)
                    .endObject());
        }
        return 0;
    }
}
