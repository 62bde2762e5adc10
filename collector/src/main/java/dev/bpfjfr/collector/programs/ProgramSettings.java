package dev.bpfjfr.collector.programs;

/**
 * What the user asked of program tracking.
 *
 * @param requested whether an option names it
 * @param complete whether to hook system calls, if that is the only way to catch every program
 */
public record ProgramSettings(boolean requested, boolean complete, boolean measuresCost) {}
