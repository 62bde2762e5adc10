package dev.bpfjfr.analysis.model;

import dev.bpfjfr.analysis.event.Event;
import dev.bpfjfr.analysis.event.EventSink;
import dev.bpfjfr.analysis.interval.Interval;
import dev.bpfjfr.protocol.catalog.KernelEvents;
import dev.bpfjfr.protocol.catalog.OmittedEvent;
import dev.bpfjfr.protocol.catalog.ProbeEvents;
import dev.bpfjfr.protocol.catalog.WaitEvents;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.TreeMap;
import java.util.function.Consumer;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** The figures that rules judge by, apart from stalls and programs. */
public final class Measurements implements EventSink {
    /** @param opening whether the connection was still being set up */
    public record Retransmit(String localAddress, String remoteAddress, boolean opening) {}

    /** A period in which a listening socket dropped attempts to connect. */
    public record Overflow(long start, long end, String address, long count, long backlog) implements Interval {
        /** Whether connections to that peer surely go to this socket. */
        public boolean isOf(String peer) {
            int colon = address.lastIndexOf(':');
            boolean anyAddress = address.substring(0, Math.max(0, colon)).matches("[\\[0.:\\]]+");
            return peer.equals(address)
                    || (anyAddress
                            && peer.matches("(127\\..*|\\[[0:]+1\\])" + Pattern.quote(address.substring(colon))));
        }
    }

    /** Below this share of the machine, the CPU load's readings are mostly rounding. */
    private static final double LEAST_CPU_LOAD = 0.01;

    private static final int MOST_CONNECTIONS = 20_000;

    private final Map<Retransmit, Long> retransmits = new HashMap<>();
    private final Map<String, TimeSeries> durations = new TreeMap<>();
    private final TimeSeries kernelPerUserTime = new TimeSeries();
    private final List<Overflow> overflows = new ArrayList<>();
    private String javaArguments = "";
    private long hardwareThreads;
    private long omittedRetransmits;
    private @Nullable Long jvmStart;

    Measurements() {}

    @Override
    public Consumer<Event> forType(String type) {
        if (type.equals(KernelEvents.TCP_RETRANSMIT.name())) {
            return this::addRetransmit;
        } else if (type.equals(OmittedEvent.LAYOUT.name())) {
            return event ->
                    omittedRetransmits += KernelEvents.TCP_RETRANSMIT.name().equals(event.text(OmittedEvent.TYPE))
                            ? event.numberOr(OmittedEvent.COUNT, 0)
                            : 0;
        } else if (type.equals("jdk.JVMInformation")) {
            return event -> {
                jvmStart = event.number("jvmStartTime");
                javaArguments = Objects.requireNonNullElse(event.text("javaArguments"), "");
            };
        } else if (type.equals(WaitEvents.LISTEN_OVERFLOW.name())) {
            return event -> overflows.add(new Overflow(
                    event.start(),
                    event.end(),
                    String.valueOf(event.text(KernelEvents.LOCAL_ADDRESS)),
                    event.numberOr(WaitEvents.COUNT, 0),
                    event.numberOr(WaitEvents.BACKLOG, 0)));
        } else if (type.equals("jdk.CPUInformation")) {
            return event -> hardwareThreads = Math.max(hardwareThreads, event.numberOr("hwThreads", 0));
        } else if (type.equals("jdk.CPULoad")) {
            return this::addCpuLoad;
        } else if (Requests.isRequestType(type) || type.equals(ProbeEvents.CALL.name())) {
            TimeSeries series = durations.computeIfAbsent(type, first -> new TimeSeries());
            return event -> series.add(event.start(), (double) event.duration());
        }
        return IGNORE;
    }

    static boolean describesJvm(String type) {
        return type.equals("jdk.JVMInformation") || type.equals("jdk.CPUInformation");
    }

    private void addRetransmit(Event event) {
        Retransmit retransmit = retransmit(event);
        if (retransmits.size() < MOST_CONNECTIONS || retransmits.containsKey(retransmit)) {
            retransmits.merge(retransmit, 1L, Long::sum);
        } else {
            omittedRetransmits++;
        }
    }

    private static Retransmit retransmit(Event event) {
        return new Retransmit(
                String.valueOf(event.text(KernelEvents.LOCAL_ADDRESS)),
                String.valueOf(event.text(KernelEvents.REMOTE_ADDRESS)),
                String.valueOf(event.text(KernelEvents.TCP_STATE)).contains("SYN"));
    }

    private void addCpuLoad(Event load) {
        if (load.share("jvmUser") >= LEAST_CPU_LOAD) {
            kernelPerUserTime.add(load.start(), load.share("jvmSystem") / load.share("jvmUser"));
        }
    }

    /** How often each occurred. */
    public Map<Retransmit, Long> retransmits() {
        return Collections.unmodifiableMap(retransmits);
    }

    /** In no particular order. */
    public List<Overflow> overflows() {
        return Collections.unmodifiableList(overflows);
    }

    /** Null if the JVM was given an archive, or the recording does not say. */
    public @Nullable String mainClass() {
        String first = javaArguments.split(" ", 2)[0];
        return first.isEmpty() || first.matches(".*\\.[jw]ar") ? null : first.substring(first.indexOf('/') + 1);
    }

    /** How many more the throttle left out, or were on connections too many to keep. */
    public long omittedRetransmits() {
        return omittedRetransmits;
    }

    /** In nanoseconds since the epoch; null if the recording does not say. */
    public @Nullable Long jvmStart() {
        return jvmStart;
    }

    /** Of the application's own events and of timed calls, by type. */
    public Map<String, TimeSeries> durations() {
        return Collections.unmodifiableMap(durations);
    }

    /** The JVM's CPU time in the kernel, for each second of it in user mode. */
    public TimeSeries kernelPerUserTime() {
        return kernelPerUserTime;
    }

    /** Of the host; 0 if the recording does not say. */
    public long hardwareThreads() {
        return hardwareThreads;
    }
}
