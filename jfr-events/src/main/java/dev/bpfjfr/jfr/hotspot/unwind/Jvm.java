package dev.bpfjfr.jfr.hotspot.unwind;

/**
 * All that a walk knows of the JVM.
 *
 * @param callStubReturn where a method returns to that the JVM itself has called
 */
record Jvm(
        Memory memory,
        Machine machine,
        Interpreter interpreter,
        CodeCache code,
        long callStubReturn,
        AnchorLayout wrapperAnchor) {
    /** Offsets in a {@code JavaCallWrapper}. */
    record AnchorLayout(long sp, long pc, long fp) {}
}
