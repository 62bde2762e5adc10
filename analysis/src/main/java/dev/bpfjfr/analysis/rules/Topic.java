package dev.bpfjfr.analysis.rules;

import java.util.Locale;

/** What a rule is about. In JMC, each topic has a page that shows its verdicts. */
public enum Topic {
    STALLS,
    WAITS,
    REQUESTS,
    PROGRAMS,
    AGENT;

    public String id() {
        return "bpfjfr_" + name().toLowerCase(Locale.ROOT);
    }
}
