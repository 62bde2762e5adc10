package dev.bpfjfr.protocol.stacks;

/** The option {@code stack=}. */
public enum StackMode {
    AUTO,
    ON,
    OFF
}
