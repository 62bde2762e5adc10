package dev.bpfjfr.jfr.hotspot.unwind;

/**
 * Where a walk stands.
 *
 * @param sp for a compiled frame, without what the interpreter has added to it for a callee's arguments
 */
record Frame(long pc, long sp, long fp) {
    /** Every frame ends with its caller's frame pointer and the return address. */
    static final int LINK_BYTES = 2 * Long.BYTES;
}
