package dev.bpfjfr.jfr;

import dev.bpfjfr.jfr.hotspot.LinkageErrors;
import jdk.jfr.Category;
import jdk.jfr.Description;
import jdk.jfr.Event;
import jdk.jfr.FlightRecorder;
import jdk.jfr.Label;
import jdk.jfr.Name;
import jdk.jfr.Period;
import jdk.jfr.StackTrace;

/**
 * Runs code when a JFR chunk begins and ends. JFR offers such hooks only for periodic events, so this registers two
 * event types that are never written.
 *
 * <p>Every dump and every JVM exit ends a chunk, so the end hook runs whatever the order of shutdown hooks.
 */
public final class ChunkHooks {
    private ChunkHooks() {}

    /** Both hooks run with the recorder's lock held: waiting for a thread that uses the Recording API can deadlock. */
    public static void install(Runnable atBegin, Runnable atEnd) {
        FlightRecorder.addPeriodicEvent(BeginEvent.class, LinkageErrors.ignoreIn(atBegin));
        FlightRecorder.addPeriodicEvent(EndEvent.class, LinkageErrors.ignoreIn(atEnd));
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
