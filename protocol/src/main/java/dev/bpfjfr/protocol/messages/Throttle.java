package dev.bpfjfr.protocol.messages;

/**
 * The option {@code throttle=}.
 *
 * @param perSecond the most stalls in a second, and again the most requests, or {@link #UNLIMITED}
 * @param isDefault whether the user left it alone, so that setting a threshold turns it off for that type
 * @param thresholdIsSet whether an option sets the threshold of the events that it is for
 */
public record Throttle(int perSecond, boolean isDefault, boolean thresholdIsSet) {
    public static final int UNLIMITED = 0;
    public static final int DEFAULT_PER_SECOND = 200;

    /** The limit for a type of event, given whether a JFR setting sets its threshold. */
    public int limit(boolean settingSetsThreshold) {
        return isDefault && (thresholdIsSet || settingSetsThreshold) ? UNLIMITED : perSecond;
    }

    /** Whether writing is held to the default's CPU time and bytes, which the user lifts by asking for more events. */
    public boolean keepsToBudget() {
        return perSecond != UNLIMITED && perSecond <= DEFAULT_PER_SECOND;
    }

    /** The budgets for stacks and summaries grow by this factor. A rate under the default does not shrink them. */
    public double scale() {
        return Math.max(1, (double) perSecond / DEFAULT_PER_SECOND);
    }
}
