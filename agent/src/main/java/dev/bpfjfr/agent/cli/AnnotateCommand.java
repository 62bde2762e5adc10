package dev.bpfjfr.agent.cli;

import static java.util.Objects.requireNonNull;

import com.google.gson.stream.JsonWriter;
import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.programs.ProgramCatalog;
import dev.bpfjfr.analysis.programs.RecordedFunction;
import dev.bpfjfr.analysis.programs.RecordedProgram;
import dev.bpfjfr.analysis.text.Formats;
import dev.bpfjfr.protocol.layout.Json;
import java.io.IOException;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.StringJoiner;
import picocli.CommandLine;
import picocli.CommandLine.Command;
import picocli.CommandLine.Parameters;

@Command(name = "annotate", header = "Show a BPF program's source lines with their share of its samples.")
final class AnnotateCommand extends PrintingCommand {
    @Parameters(index = "1", paramLabel = "PROGRAM", description = "Its name or id.")
    String wanted = "";

    @CommandLine.Option(names = "--asm", description = "Interleave the JIT code, disassembled by objdump.")
    boolean assembly;

    private final Map<RecordedFunction, List<Disassembler.Instruction>> instructions = new HashMap<>();

    @Override
    public Integer call() throws RecordingException, InterruptedException {
        ProgramCatalog catalog = catalog();
        RecordedProgram program = choose(catalog, wanted);
        if (program.functions().isEmpty() && program.builtIn()) {
            throw new RecordingException("Cannot annotate " + wanted + ": " + RecordedProgram.DETAILS_OMITTED);
        } else if (program.functions().isEmpty()) {
            throw new RecordingException("Cannot annotate " + wanted + ": its functions are in a chunk that " + file
                    + " does not have. Use a dump that reaches back to the program's load.");
        }
        for (RecordedFunction function : program.functions()) {
            instructions.put(function, assembly ? Disassembler.disassemble(function) : List.of());
        }
        if (json) {
            Terminal.printJson(out -> write(out, program));
            return 0;
        }
        Double share = catalog.share(program);
        StringJoiner text = new StringJoiner("\n\n");
        text.add(Terminal.oneLine(program.name()) + " (id " + program.id() + "): "
                + (share == null
                        ? "cost was not measured; record with cost=on"
                        : program.samples() + " samples, " + Formats.percent(share) + " of the JVM's CPU time"));
        for (RecordedFunction function : program.functions()) {
            text.add(Terminal.oneLine(function.name()) + ":\n"
                    + Terminal.table("rll", assembly ? interleaved(program, function) : source(program, function)));
        }
        Terminal.print(text.toString());
        return 0;
    }

    private static List<List<String>> source(RecordedProgram program, RecordedFunction function) {
        List<List<String>> rows = new ArrayList<>();
        long unplaced = function.samples();
        for (RecordedFunction.LineCost cost : function.lineCosts()) {
            if (cost.line().number() > 0) {
                rows.add(List.of(
                        share(cost.samples(), program),
                        place(cost.line()),
                        Terminal.oneLine(cost.line().source())));
                unplaced -= cost.samples();
            }
        }
        if (unplaced > 0 || rows.isEmpty()) {
            rows.add(List.of(share(unplaced, program), "-", "(code without a source line)"));
        }
        return rows;
    }

    private List<List<String>> interleaved(RecordedProgram program, RecordedFunction function) {
        List<List<String>> rows = new ArrayList<>();
        Deque<RecordedFunction.Line> lines = new ArrayDeque<>(function.lines());
        for (Disassembler.Instruction instruction : requireNonNull(instructions.get(function))) {
            while (!lines.isEmpty()
                    && Objects.requireNonNullElse(lines.element().offset(), Integer.MAX_VALUE) < instruction.end()) {
                RecordedFunction.Line line = lines.remove();
                if (line.number() > 0) {
                    rows.add(List.of("", place(line), Terminal.oneLine(line.source())));
                }
            }
            String cost = share(function.samplesBetween(instruction.offset(), instruction.end()), program);
            rows.add(
                    List.of(cost, "  " + Integer.toHexString(instruction.offset()) + ":", "    " + instruction.text()));
        }
        return rows;
    }

    private static String place(RecordedFunction.Line line) {
        return Terminal.oneLine(line.file().substring(line.file().lastIndexOf('/') + 1)) + ":" + line.number();
    }

    private static String share(long samples, RecordedProgram program) {
        return samples == 0 ? "" : Formats.percent((double) samples / program.samples());
    }

    private void write(JsonWriter out, RecordedProgram program) throws IOException {
        out.beginObject()
                .name("id")
                .value(program.id())
                .name("name")
                .value(program.name())
                .name("samples")
                .value(program.samples());
        Json.writeObjects(out.name("functions"), program.functions(), (object, function) -> {
            object.name("name").value(function.name()).name("samples").value(function.samples());
            Json.writeObjects(object.name("lines"), function.lineCosts(), (json, cost) -> {
                json.name("file")
                        .value(cost.line().file())
                        .name("line")
                        .value(cost.line().number());
                json.name("source").value(cost.line().source()).name("samples").value(cost.samples());
            });
            Json.writeObjects(
                    object.name("instructions"), requireNonNull(instructions.get(function)), (json, instruction) -> {
                        json.name("offset")
                                .value(instruction.offset())
                                .name("text")
                                .value(instruction.text());
                        json.name("samples").value(function.samplesBetween(instruction.offset(), instruction.end()));
                    });
        });
        out.endObject();
    }
}
