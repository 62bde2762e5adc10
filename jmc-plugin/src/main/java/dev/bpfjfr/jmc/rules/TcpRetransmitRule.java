package dev.bpfjfr.jmc.rules;

import dev.bpfjfr.jmc.Evidence;
import dev.bpfjfr.jmc.Row;
import dev.bpfjfr.jmc.Words;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.openjdk.jmc.common.util.IPreferenceValueProvider;

/** The JVM's connections had to send segments again. */
public final class TcpRetransmitRule extends KernelRule {
    private static final String TYPE = "kernel.TcpRetransmit";
    private static final double MINUTE_NANOS = 60e9;
    private static final Limit PER_MINUTE = Limit.number(
            "TcpRetransmits.perMinute",
            "Retransmits per minute",
            "Warn at this many. Inform at a fifth of it. A shorter recording counts as a minute",
            20);

    public TcpRetransmitRule() {
        super("TcpRetransmits", "TCP Retransmits", STALLS);
    }

    @Override
    List<Limit> limits() {
        return List.of(PER_MINUTE);
    }

    @Override
    Verdict judge(Evidence evidence, IPreferenceValueProvider preferences) {
        String blindSpot = evidence.coverage().blindSpot("stalls", TYPE);
        List<Row> all = evidence.rows(TYPE).toList();
        if (all.isEmpty()) {
            return blindSpot == null ? Verdict.fine("No segment was sent again.") : Verdict.notApplicable(blindSpot);
        }
        long nanos = evidence.coverage().duration();
        List<Row> toHost = largestGroup(all, TcpRetransmitRule::host);
        List<Row> connection = largestGroup(toHost, TcpRetransmitRule::connection);
        long opening = toHost.stream()
                .filter(row -> String.valueOf(row.text("state"))
                        .toUpperCase(Locale.ROOT)
                        .contains("SYN"))
                .count();
        return Verdict.of(
                all.size() / Math.max(1, nanos / MINUTE_NANOS) / PER_MINUTE.in(preferences),
                "TCP sent data again " + Words.count(all.size(), "time") + " in " + Words.duration(nanos) + ", "
                        + toHost.size() + " of them to " + Words.name(host(toHost.get(0))) + ".",
                "Its worst connection, " + Words.name(connection(connection.get(0))) + ", had " + connection.size()
                        + ".",
                opening * 2 > toHost.size()
                        ? "Most were attempts to connect. Check the listener's accept backlog, and any firewall on the way."
                        : "Look for drops on the way to that host: interface counters, queue disciplines, conntrack, and"
                                + " the peer's receive buffers.");
    }

    private static List<Row> largestGroup(List<Row> rows, Function<Row, String> key) {
        return Collections.max(
                rows.stream()
                        .collect(Collectors.groupingBy(key, TreeMap::new, Collectors.toList()))
                        .values(),
                Comparator.comparingInt(List::size));
    }

    private static String host(Row retransmit) {
        String address = String.valueOf(retransmit.text("remoteAddress"));
        int port = address.lastIndexOf(':');
        return port < 0 ? address : address.substring(0, port);
    }

    private static String connection(Row retransmit) {
        return retransmit.text("localAddress") + " to " + retransmit.text("remoteAddress");
    }
}
