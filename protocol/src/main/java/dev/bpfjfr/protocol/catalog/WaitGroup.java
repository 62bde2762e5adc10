package dev.bpfjfr.protocol.catalog;

import java.util.Locale;

/** Waits are listed by group, so that none crowds out another. See {@code enum wait_group}. */
public enum WaitGroup {
    /** Not marked idle. */
    BUSY,
    /** Marked idle, but deeper in the stack than where the thread waits for work; or a selector's that a peer ended. */
    NESTED,
    OUTERMOST;

    /** As recordings spell it. */
    public String id() {
        return name().toLowerCase(Locale.ROOT);
    }
}
