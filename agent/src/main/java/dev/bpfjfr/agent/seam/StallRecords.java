package dev.bpfjfr.agent.seam;

import dev.bpfjfr.layout.Layout;

/** What the two halves agree on about a stall's record, which the collector starts and the JVM's half completes. */
public final class StallRecords {
    /** A record starts with two kernel times, between which the thread's Java stack was that of the stall. */
    public static final int STILL_SINCE_AT = 0;

    public static final int STILL_UNTIL_AT = 8;
    public static final int HEADER_BYTES = 16;

    public static final String JAVA_STACK = "javaStack";
    public static final String VIRTUAL_THREAD = "virtualThread";

    private StallRecords() {}

    public static boolean describes(Layout layout) {
        return layout.name().startsWith("kernel.")
                && layout.fields().stream().anyMatch(field -> field.name().equals(JAVA_STACK));
    }
}
