package dev.bpfjfr.protocol.messages;

import dev.bpfjfr.protocol.stacks.StackLayout;

/** What the traced JVM asks of the collector. Any thread may call; requests are served in order, later. */
public interface Control {
    /** A chunk has begun: describe the present state again, and for a new recording the bulky details too. */
    void snapshot(boolean newRecording);

    /** Drain everything, then answer with {@link Emitter#flushed}. */
    void flush(long request, boolean chunkEnding);

    /**
     * Whether any recording wants a type, and with what threshold in nanoseconds. Until this is called, each type counts
     * as enabled, with its layout's threshold.
     *
     * @param thresholdIsSet whether a recording's settings name the threshold, even if with its default value
     */
    void enable(int type, boolean enabled, long threshold, boolean thresholdIsSet);

    /** The JVM can unwind copies of its stacks. Until this is called, none are made. */
    void copyStacks(StackLayout layout);
}
