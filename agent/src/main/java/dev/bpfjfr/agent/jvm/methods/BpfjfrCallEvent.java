package dev.bpfjfr.agent.jvm.methods;

/** A JFR event, as an instrumented method sees it. See {@link BpfjfrCalls}. */
public interface BpfjfrCallEvent {
    void commit();
}
