package dev.bpfjfr.collector.programs;

import dev.bpfjfr.linux.bpf.ProgramInfo;
import dev.bpfjfr.linux.btf.Btf;
import dev.bpfjfr.linux.perf.SideBand;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * One function of a program, with its names looked up. What is not known is null. The address may be one that the
 * kernel hides from this process: it serves to match samples, and {@link DetailWriter} decides whether it is written.
 */
record FunctionCode(
        int index,
        @Nullable String name,
        @Nullable String tag,
        @Nullable Long address,
        @Nullable Integer size,
        @Nullable ByteBuffer instructions,
        @Nullable List<Line> lines) {
    record Line(@Nullable Integer offset, String file, int number, String source) {}

    static List<FunctionCode> of(ProgramDetails capture, @Nullable Btf btf, List<SideBand.Symbol> symbols) {
        List<ProgramInfo.Subprogram> functions = capture.info().functions();
        List<FunctionCode> code = new ArrayList<>();
        for (ProgramInfo.Subprogram function : functions) {
            // The side-band record may have an address that bpf(2) hides.
            SideBand.Symbol symbol =
                    function.size() == null && symbols.size() == functions.size() ? symbols.get(code.size()) : null;
            String shortName = code.isEmpty() && !capture.info().shortName().isEmpty()
                    ? capture.info().shortName()
                    : null;
            code.add(new FunctionCode(
                    code.size(),
                    btf != null && function.btfType() != 0
                            ? btf.type(function.btfType()).name()
                            : shortName,
                    function.tag(),
                    symbol != null ? (Long) symbol.address() : function.address(),
                    symbol != null ? (Integer) symbol.size() : function.size(),
                    function.code(),
                    btf == null ? null : lines(function, btf)));
        }
        return code;
    }

    private static List<Line> lines(ProgramInfo.Subprogram function, Btf btf) {
        return function.lines().stream()
                .map(line -> new Line(
                        line.codeOffset(),
                        btf.string(line.file()).intern(),
                        line.number(),
                        btf.string(line.source()).strip()))
                .toList();
    }

    /** For a program that could not be captured. A symbol is a prefix, the tag, and perhaps an underscore and the name. */
    static List<FunctionCode> of(List<SideBand.Symbol> symbols) {
        List<FunctionCode> code = new ArrayList<>();
        for (SideBand.Symbol symbol : symbols) {
            String[] parts =
                    symbol.name().substring(Program.SYMBOL_PREFIX.length()).split("_", 2);
            code.add(new FunctionCode(
                    code.size(),
                    parts.length == 2 ? parts[1] : null,
                    parts[0],
                    symbol.address(),
                    symbol.size(),
                    null,
                    null));
        }
        return code;
    }

    /** The line that the instruction at {@code offset} belongs to. */
    @Nullable
    Line lineAt(int offset) {
        Line found = null;
        for (Line line : Objects.requireNonNullElse(lines, List.<Line>of())) {
            if (line.offset != null && line.offset <= offset) {
                found = line;
            }
        }
        return found;
    }

    FunctionCode withoutBulk() {
        return new FunctionCode(index, name, tag, address, size, null, null);
    }
}
