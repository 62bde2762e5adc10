package dev.bpfjfr.protocol.catalog;

/** The values of {@code bpf.Feature} that readers of a recording rely on. Released recordings hold them, so none may change. */
public final class FeatureNames {
    public static final String RECORD = "record";
    public static final String STALLS = "stalls";
    public static final String THREAD_TIMES = "thread-times";
    public static final String SAMPLING = "sampling";
    public static final String CGROUP_COUNTERS = "cgroup-counters";
    public static final String NETWORK_COUNTERS = "network-counters";
    public static final String PROGRAMS = "programs";
    public static final String PROGRAMS_COPY = "programs-copy";
    public static final String REQUESTS = "requests";
    public static final String VIRTUAL_THREADS = "virtual-threads";
    public static final String COST = "cost";

    /** The reason of each feature that only {@code attach} ran, once that has ended. */
    public static final String DETACHED = "'attach' has ended.";

    /** The reason of {@link #SAMPLING} while {@code attach} runs. */
    public static final String TAKEN_OVER = "BPF has taken over.";

    /** Ends the reason of a feature that is off because BPF is out of reach, while {@link #SAMPLING} runs. */
    public static final String SAMPLES_INSTEAD = " The agent samples /proc instead.";

    private FeatureNames() {}

    /** The reason of a default feature that the user turned off. */
    public static String turnedOff(String feature) {
        return "Turned off by " + feature + "=off.";
    }
}
