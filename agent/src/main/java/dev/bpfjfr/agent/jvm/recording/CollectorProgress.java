package dev.bpfjfr.agent.jvm.recording;

/** Tells a collector that is slow from one that has stopped. */
public interface CollectorProgress {
    /** Nothing can stop the agent's own poller without stopping the JVM. */
    CollectorProgress IN_PROCESS = new CollectorProgress() {
        @Override
        public boolean isWorking() {
            return true;
        }

        @Override
        public String name() {
            return "the collector's thread bpfjfr-poller";
        }
    };

    /** Whether it has run since the last call, or waits for a CPU. */
    boolean isWorking();

    /** For messages. */
    String name();
}
