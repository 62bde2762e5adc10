package dev.bpfjfr.protocol.layout;

/** What a number measures. */
public enum Unit {
    NONE,
    BYTES,
    NANOSECONDS,
    EPOCH_MILLISECONDS,
    ADDRESS
}
