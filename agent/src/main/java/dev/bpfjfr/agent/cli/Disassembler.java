package dev.bpfjfr.agent.cli;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.bpfjfr.analysis.RecordingException;
import dev.bpfjfr.analysis.programs.RecordedFunction;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.function.IntUnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;

/** Turns JIT code into text, with objdump. */
final class Disassembler {
    record Instruction(int offset, int end, String text) {}

    private static final Pattern INSTRUCTION = Pattern.compile("\\s*(\\p{XDigit}+):\\s+(.*)");

    private Disassembler() {}

    static List<Instruction> disassemble(RecordedFunction function) throws RecordingException, InterruptedException {
        byte[] code = function.code();
        if (code == null) {
            throw new RecordingException("Cannot disassemble " + function.name()
                    + ": the recording lacks its code, as when" + " kptr_restrict hides it. Leave out --asm.");
        }
        String architecture = "aarch64".equals(function.architecture()) ? "aarch64" : "x86_64";
        String problem = "";
        // A distribution's own objdump often knows only its own architecture.
        for (String objdump : List.of(architecture + "-linux-gnu-objdump", "objdump")) {
            try {
                return parse(
                        run(objdump, architecture.equals("aarch64") ? "aarch64" : "i386:x86-64", code), code.length);
            } catch (IOException e) {
                problem = String.valueOf(e.getMessage());
            }
        }
        throw new RecordingException("Cannot disassemble " + function.name() + ": " + problem
                + ". Install GNU binutils for " + architecture + ".");
    }

    private static String run(String objdump, String machine, byte[] code) throws IOException, InterruptedException {
        Path file = Files.write(Files.createTempFile("bpfjfr", ".bin"), code);
        try {
            Process process = new ProcessBuilder(
                            objdump, "-D", "-z", "-b", "binary", "-m", machine, "--no-show-raw-insn", file.toString())
                    .redirectErrorStream(true)
                    .start();
            String output = new String(process.getInputStream().readAllBytes(), UTF_8);
            if (process.waitFor() != 0) {
                throw new IOException(output.strip().replace('\n', ' '));
            }
            return output;
        } finally {
            Files.delete(file);
        }
    }

    private static List<Instruction> parse(String listing, int size) {
        List<Matcher> lines = listing.lines()
                .map(INSTRUCTION::matcher)
                .filter(Matcher::matches)
                .toList();
        IntUnaryOperator offset =
                i -> i < lines.size() ? Integer.parseInt(lines.get(i).group(1), 16) : size;
        return IntStream.range(0, lines.size())
                .mapToObj(i -> new Instruction(
                        offset.applyAsInt(i),
                        offset.applyAsInt(i + 1),
                        lines.get(i).group(2).strip()))
                .toList();
    }
}
