package dev.bpfjfr.analysis.rules;

/** How much attention a verdict deserves. The names are JMC's, and appear in {@code report --json}. */
public enum Severity {
    OK,
    INFO,
    WARNING,
    /** The rule could not judge. */
    NA
}
