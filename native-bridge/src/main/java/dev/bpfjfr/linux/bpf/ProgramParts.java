package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** The arrays of {@code struct bpf_prog_info}, from bpf(2) or from a copy that was made in the kernel. */
public final class ProgramParts {
    /** One array, with the offsets of its count and pointer in {@code struct bpf_prog_info}, and its element size. */
    public enum Part {
        CODE(16, 24, 1),
        ADDRESSES(104, 112, 8),
        SIZES(108, 120, 4),
        FUNCTIONS(144, 136, 8),
        LINES(148, 152, 16),
        LINE_ADDRESSES(168, 160, 8),
        TAGS(180, 184, 8);

        final int countAt;
        final int pointerAt;
        final int itemSize;

        Part(int countAt, int pointerAt, int itemSize) {
            this.countAt = countAt;
            this.pointerAt = pointerAt;
            this.itemSize = itemSize;
        }
    }

    private final Map<Part, ByteBuffer> parts = new EnumMap<>(Part.class);

    private ProgramParts(Map<Part, byte[]> content) {
        for (Part part : Part.values()) {
            parts.put(
                    part,
                    ByteBuffer.wrap(content.getOrDefault(part, new byte[0])).order(LITTLE_ENDIAN));
        }
    }

    /** Splits the parallel arrays by function. A missing or empty array means that the kernel withheld it. */
    public static List<ProgramInfo.Subprogram> functions(Map<Part, byte[]> content) {
        return new ProgramParts(content).functions();
    }

    private List<ProgramInfo.Subprogram> functions() {
        int count = Math.max(1, Math.max(count(Part.TAGS), count(Part.FUNCTIONS)));
        List<ProgramInfo.Subprogram> functions = new ArrayList<>();
        int codeOffset = 0;
        int line = 0;
        for (int i = 0; i < count; i++) {
            Long address = i < count(Part.ADDRESSES) ? part(Part.ADDRESSES).getLong(i * 8) : null;
            Integer size = i < count(Part.SIZES) ? part(Part.SIZES).getInt(i * 4) : null;
            ByteBuffer code = null;
            if (size != null && size > 0 && codeOffset + size <= count(Part.CODE)) {
                code = part(Part.CODE).slice(codeOffset, size).asReadOnlyBuffer();
                codeOffset += size;
            }
            // Line records are sorted by instruction. A function's records end at the next function's first
            // instruction.
            int end = i + 1 < count(Part.FUNCTIONS) ? part(Part.FUNCTIONS).getInt((i + 1) * 8) : Integer.MAX_VALUE;
            List<ProgramInfo.Line> lines = new ArrayList<>();
            for (; line < count(Part.LINES) && part(Part.LINES).getInt(line * 16) < end; line++) {
                lines.add(line(line, address));
            }
            int btfType = i < count(Part.FUNCTIONS) ? part(Part.FUNCTIONS).getInt(i * 8 + 4) : 0;
            String tag = i < count(Part.TAGS) ? Tags.read(part(Part.TAGS), i * Part.TAGS.itemSize) : null;
            boolean compiled = size != null && size > 0;
            functions.add(new ProgramInfo.Subprogram(
                    btfType, tag, compiled ? address : null, compiled ? size : null, code, lines));
        }
        return functions;
    }

    private ProgramInfo.Line line(int index, @Nullable Long function) {
        Integer codeOffset = function != null && index < count(Part.LINE_ADDRESSES)
                ? (Integer) (int) (part(Part.LINE_ADDRESSES).getLong(index * 8) - function)
                : null;
        ByteBuffer lines = part(Part.LINES);
        int at = index * 16;
        return new ProgramInfo.Line(
                codeOffset, lines.getInt(at + 4), lines.getInt(at + 8), lines.getInt(at + 12) >>> 10);
    }

    private ByteBuffer part(Part part) {
        return requireNonNull(parts.get(part));
    }

    private int count(Part part) {
        return part(part).limit() / part.itemSize;
    }
}
