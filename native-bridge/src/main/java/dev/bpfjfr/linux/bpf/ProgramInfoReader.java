package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.CStrings;
import dev.bpfjfr.linux.Resources;
import dev.bpfjfr.linux.bpf.ProgramParts.Part;
import dev.bpfjfr.linux.sys.Fd;
import dev.bpfjfr.linux.sys.NativeMemory;
import java.nio.ByteBuffer;
import java.util.EnumMap;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;

/** Reads {@code struct bpf_prog_info}: one call for the counts, and one for the arrays. */
final class ProgramInfoReader {
    private static final int INFO_SIZE = 232;
    private static final int MAP_COUNT = 52;
    private static final int MAP_IDS = 56;
    private static final int FUNC_INFO_REC_SIZE = 132;
    private static final int LINE_INFO_REC_SIZE = 172;
    private static final int JITED_LINE_INFO_REC_SIZE = 176;
    private static final int MAX_MAPS = 256;

    private ProgramInfoReader() {}

    static ProgramInfo read(Fd program) throws BpfException {
        try (Resources memory = new Resources()) {
            ByteBuffer head = describe(program, memory.own(NativeMemory.zeroed(INFO_SIZE)));
            return new ProgramInfo(
                    head.getInt(4),
                    head.getInt(0),
                    Tags.read(head, 8),
                    CStrings.read(head, 64, 16),
                    head.getInt(128),
                    head.getLong(40),
                    ProgramParts.functions(parts(program, head, memory)));
        }
    }

    /**
     * Does not ask for the translated (xlated) instructions. For a program with blinded constants, that request makes
     * the kernel return before it has filled in the other arrays.
     */
    private static Map<Part, byte[]> parts(Fd program, ByteBuffer head, Resources memory) throws BpfException {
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
        Map<Part, byte[]> parts = new EnumMap<>(Part.class);
        arrays.forEach((part, array) -> {
            // The kernel withholds an array by clearing its pointer; the call succeeds and the count stays.
            if (answer.getLong(part.pointerAt) != 0) {
                parts.put(part, array.toArray());
            }
        });
        return parts;
    }

    static List<Integer> mapIds(Fd program) throws BpfException {
        try (NativeMemory request = NativeMemory.zeroed(INFO_SIZE);
                NativeMemory ids = NativeMemory.zeroed(MAX_MAPS * Integer.BYTES)) {
            request.bytes().putInt(MAP_COUNT, MAX_MAPS).putLong(MAP_IDS, ids.address());
            int count = Math.min(MAX_MAPS, describe(program, request).getInt(MAP_COUNT));
            return IntStream.range(0, count)
                    .mapToObj(i -> ids.bytes().getInt(i * Integer.BYTES))
                    .toList();
        }
    }

    static HostPrograms.Runs runs(Fd program) throws BpfException {
        try (NativeMemory request = NativeMemory.zeroed(INFO_SIZE)) {
            ByteBuffer info = describe(program, request);
            return new HostPrograms.Runs(info.getLong(200), info.getLong(192));
        }
    }

    private static ByteBuffer describe(Fd program, NativeMemory info) throws BpfException {
        return HostObjects.describe(program, info, "a BPF program");
    }
}
