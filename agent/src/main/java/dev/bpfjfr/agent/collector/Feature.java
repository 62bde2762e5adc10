package dev.bpfjfr.agent.collector;

import dev.bpfjfr.linux.BpfException;

/**
 * Something that the collector can run, and that fails without taking the others along.
 *
 * @param requested whether an option names it
 */
public record Feature(String name, boolean requested, Starter starter) {
    public interface Starter {
        /** Runs on the poller's thread. What it puts in {@link Context#resources()} is released if it fails. */
        Source start(Context context) throws BpfException;
    }
}
