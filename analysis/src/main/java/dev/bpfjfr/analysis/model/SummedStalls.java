package dev.bpfjfr.analysis.model;

/** Similar stalls or waits, added up. Unlike {@link OmittedStalls}, none of them is missing from the recording. */
public record SummedStalls(long count, long nanos, long end, Stall.Details details) implements StallTime {}
