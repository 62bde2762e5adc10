package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;
import java.util.List;

/** A running feature. The poller's thread makes all the calls. */
public interface Source {
    /** For a feature that has nothing to hand over. */
    Source NONE = flushing -> false;

    static Source of(List<Source> members) {
        return new SourceGroup(List.copyOf(members));
    }

    /**
     * Hands over what is waiting, but not what arrives meanwhile, so that a flood cannot starve the other sources.
     *
     * @param flushing a chunk is ending, so nothing that has happened may stay behind
     * @return whether there was anything
     */
    boolean drain(boolean flushing) throws BpfException;

    /** False if a drain each second will do, unless the source wakes the poller. An idle JVM then has fewer wake-ups. */
    default boolean wantsFrequentDrains() {
        return true;
    }

    /** Also called as a chunk ends. */
    default void eachSecond() throws BpfException {}

    /** {@link Output#isEnabled()} may have changed for any output. */
    default void settingsChanged() throws BpfException {}

    default void chunkBegan(boolean newRecording) throws BpfException {}

    default void chunkEnding() throws BpfException {}

    /** Every feature has started or failed, so work that is done now no longer delays the application's {@code main}. */
    default void allStarted() throws BpfException {}
}
