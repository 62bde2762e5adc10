package dev.bpfjfr.jfr;

import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/**
 * Runs code at the edges of each chunk. JFR offers that only to periodic events, so there are two types that are never
 * written. Every dump and every exit ends a chunk, whatever the order of shutdown hooks.
 */
public final class ChunkHooks {
    private ChunkHooks() {}

    /** Both run with the recorder's lock held: they must not wait for a thread that uses the Recording API. */
    public static void install(Runnable atBegin, Runnable atEnd) {
        FlightRecorder.addPeriodicEvent(BeginEvent.class, atBegin);
        FlightRecorder.addPeriodicEvent(EndEvent.class, atEnd);
    }

    @Name("bpf.ChunkBegin")
    @Label("Chunk Begin Hook")
    @Description("Never written. While it is enabled, each chunk lists the features and the loaded BPF programs")
    @Category({"BPF", "Agent"})
    @Period("beginChunk")
    @StackTrace(false)
    static final class BeginEvent extends Event {}

    @Name("bpf.ChunkEnd")
    @Label("Chunk End Hook")
    @Description("Never written. While it is enabled, a dump holds everything that happened before it")
    @Category({"BPF", "Agent"})
    @Period("endChunk")
    @StackTrace(false)
    static final class EndEvent extends Event {}
}
