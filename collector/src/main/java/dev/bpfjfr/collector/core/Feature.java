package dev.bpfjfr.collector.core;

import dev.bpfjfr.linux.BpfException;

/**
 * Something that the collector can run, and whose failure stops no other feature.
 *
 * @param requested whether an option names it
 */
public record Feature(String name, boolean requested, Starter starter) {
    public interface Starter {
        /** Runs on the poller's thread. What it puts in {@link FeatureContext#resources()} is released if it fails. */
        Source start(FeatureContext context) throws BpfException;
    }
}
