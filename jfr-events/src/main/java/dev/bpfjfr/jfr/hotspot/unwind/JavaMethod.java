package dev.bpfjfr.jfr.hotspot.unwind;

import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;

/** What a stack needs of one of HotSpot's {@code Method}s. */
final class JavaMethod {
    static final int UNKNOWN_INDEX = -1;

    final String name;
    final boolean isNative;

    /** Java's own stack traces leave it out, as they do the code behind lambdas. */
    final boolean isHidden;

    /** The address of its bytecodes. */
    final long code;

    final int codeBytes;
    final long constantPoolCache;

    /** Line numbers, by the bytecode index at which each begins. */
    private final NavigableMap<Integer, Integer> lines;

    private final Map<Integer, String> frames = new HashMap<>(2);

    JavaMethod(
            String name,
            boolean isNative,
            boolean isHidden,
            long code,
            int codeBytes,
            long constantPoolCache,
            NavigableMap<Integer, Integer> lines) {
        this.name = name;
        this.isNative = isNative;
        this.isHidden = isHidden;
        this.code = code;
        this.codeBytes = codeBytes;
        this.constantPoolCache = constantPoolCache;
        this.lines = lines;
    }

    boolean holds(long bytecodePointer) {
        return bytecodePointer >= code && bytecodePointer < code + codeBytes;
    }

    /** Adds its line of {@code javaStack}, if it has one. */
    void addFrame(int bytecodeIndex, List<String> stack) {
        if (!isHidden) {
            stack.add(frames.computeIfAbsent(bytecodeIndex, this::frameAt));
        }
    }

    private String frameAt(int bytecodeIndex) {
        Map.Entry<Integer, Integer> line = lines.floorEntry(bytecodeIndex);
        return Unwinder.frame(name, line == null ? 0 : line.getValue());
    }
}
