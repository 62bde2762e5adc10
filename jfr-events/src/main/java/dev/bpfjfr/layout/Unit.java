package dev.bpfjfr.layout;

/** What a number measures. */
public enum Unit {
    NONE,
    BYTES,
    NANOSECONDS,
    ADDRESS
}
