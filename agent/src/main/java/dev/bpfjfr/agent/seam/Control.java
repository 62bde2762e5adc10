package dev.bpfjfr.agent.seam;

/** What the JVM's half asks of the collector. Any thread may call; requests are served in order, later. */
public interface Control {
    /** A chunk has begun: describe the present state again, and for a new recording the bulky details too. */
    void snapshot(boolean newRecording);

    /** Drain everything, then answer with {@link Emitter#flushed}. */
    void flush(long request, boolean chunkEnding);

    /**
     * Whether any recording wants a type, and from how many nanoseconds on. Until told otherwise, the collector takes it
     * that one does, with the layout's threshold.
     */
    void enable(int type, boolean enabled, long threshold);
}
