package dev.bpfjfr.linux.bpf;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.util.Objects.requireNonNull;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** Reads {@code struct bpf_prog_info}: one call for the counts, and one for the arrays. */
final class ProgramInfoReader {
    private static final int INFO_SIZE = 232;
    private static final int TAG_SIZE = 8;
    private static final int FUNC_INFO_REC_SIZE = 132;
    private static final int LINE_INFO_REC_SIZE = 172;
    private static final int JITED_LINE_INFO_REC_SIZE = 176;

    /**
     * An array, by the offsets of its count and pointer. Translated instructions are left out on purpose: asking for
     * a blinded program's ends the call early.
     */
    private enum Part {
        CODE(16, 24, 1),
        ADDRESSES(104, 112, 8),
        SIZES(108, 120, 4),
        FUNCTIONS(144, 136, 8),
        LINES(148, 152, 16),
        LINE_ADDRESSES(168, 160, 8),
        TAGS(180, 184, TAG_SIZE);

        final int countAt;
        final int pointerAt;
        final int itemSize;

        Part(int countAt, int pointerAt, int itemSize) {
            this.countAt = countAt;
            this.pointerAt = pointerAt;
            this.itemSize = itemSize;
        }
    }

    /** Empty for a part that the kernel withheld. */
    private final Map<Part, ByteBuffer> parts = new EnumMap<>(Part.class);

    private ProgramInfoReader() {}

    static ProgramInfo read(Fd program) throws BpfException {
        try (Resources memory = new Resources()) {
            ByteBuffer head = describe(program, memory.own(NativeMemory.zeroed(INFO_SIZE)));
            ProgramInfoReader reader = new ProgramInfoReader();
            reader.fetchParts(program, head, memory);
            return new ProgramInfo(
                    head.getInt(4),
                    head.getInt(0),
                    Tags.read(head, 8),
                    CStrings.read(head, 64, 16),
                    head.getInt(128),
                    reader.functions());
        }
    }

    private void fetchParts(Fd program, ByteBuffer head, Resources memory) throws BpfException {
        NativeMemory request = memory.own(NativeMemory.zeroed(INFO_SIZE));
        request.bytes()
                .putInt(FUNC_INFO_REC_SIZE, Part.FUNCTIONS.itemSize)
                .putInt(LINE_INFO_REC_SIZE, Part.LINES.itemSize)
                .putInt(JITED_LINE_INFO_REC_SIZE, Part.LINE_ADDRESSES.itemSize);
        Map<Part, NativeMemory> arrays = new EnumMap<>(Part.class);
        for (Part part : Part.values()) {
            int count = head.getInt(part.countAt);
            NativeMemory array = memory.own(NativeMemory.zeroed(count * part.itemSize));
            request.bytes().putInt(part.countAt, count).putLong(part.pointerAt, array.address());
            arrays.put(part, array);
        }
        ByteBuffer answer = describe(program, request);
        for (Map.Entry<Part, NativeMemory> array : arrays.entrySet()) {
            // The kernel withholds an array by clearing its pointer; the call succeeds and the count stays.
            boolean withheld = answer.getLong(array.getKey().pointerAt) == 0;
            byte[] content = withheld ? new byte[0] : array.getValue().toArray();
            parts.put(array.getKey(), ByteBuffer.wrap(content).order(LITTLE_ENDIAN));
        }
    }

    private static ByteBuffer describe(Fd program, NativeMemory info) throws BpfException {
        long result = BpfCommand.describe(program, info);
        if (result < 0) {
            throw HostPrograms.failure("read a BPF program's details", result);
        }
        return info.bytes();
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
            // Lines are sorted by instruction, and a function's end at the next one's first instruction.
            int end = i + 1 < count(Part.FUNCTIONS) ? part(Part.FUNCTIONS).getInt((i + 1) * 8) : Integer.MAX_VALUE;
            List<ProgramInfo.Line> lines = new ArrayList<>();
            for (; line < count(Part.LINES) && part(Part.LINES).getInt(line * 16) < end; line++) {
                lines.add(line(line, address));
            }
            int btfType = i < count(Part.FUNCTIONS) ? part(Part.FUNCTIONS).getInt(i * 8 + 4) : 0;
            String tag = i < count(Part.TAGS) ? Tags.read(part(Part.TAGS), i * TAG_SIZE) : null;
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
