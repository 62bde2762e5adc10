package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.net.Attributes;
import dev.bpfjfr.linux.net.RouteSocket;
import java.nio.ByteBuffer;
import java.util.Map;
import java.util.Set;

/**
 * Dumps the programs in tc's filters and their actions. libbpf's {@code bpf_tc_query} cannot list them: it needs a
 * filter's handle and priority.
 */
final class TcFilters {
    private static final int RTM_GETQDISC = 38;
    private static final int RTM_GETTCLASS = 42;
    private static final int RTM_GETTFILTER = 46;

    // struct tcmsg
    private static final int IFINDEX_AT = 4;
    private static final int HANDLE_AT = 8;
    private static final int PARENT_AT = 12;
    private static final int TCMSG_BYTES = 20;

    // An action's kind and options have the same numbers.
    private static final int TCA_KIND = 1;
    private static final int TCA_OPTIONS = 2;

    private static final int TCA_BPF_ID = 11;
    private static final int TCA_ACT_BPF_ID = 9;
    private static final int INGRESS = 0xfffffff2;
    private static final int EGRESS = 0xfffffff3;

    /** For each classifier, the option that holds its actions. */
    private static final Map<String, Integer> ACTIONS =
            Map.of("bpf", 1, "matchall", 2, "basic", 3, "flower", 3, "fw", 4, "u32", 7);

    private static final Set<String> WITH_FILTERS_ON_CLASSES = Set.of("htb", "hfsc", "cbq");

    private final RouteSocket socket;
    private final Map<Integer, String> interfaces;
    private final Search.Sink<Attachment> sink;

    /** @param interfaces names by index, which the socket's earlier dumps may still fill in */
    TcFilters(RouteSocket socket, Map<Integer, String> interfaces, Search.Sink<Attachment> sink) {
        this.socket = socket;
        this.interfaces = interfaces;
        this.sink = sink;
    }

    void queueDumps() {
        socket.dump(RTM_GETQDISC, request(0, 0), this::onQdisc);
    }

    private static ByteBuffer request(int ifindex, int parent) {
        return RouteSocket.request(TCMSG_BYTES).putInt(IFINDEX_AT, ifindex).putInt(PARENT_AT, parent);
    }

    private void onQdisc(ByteBuffer qdisc) {
        int ifindex = qdisc.getInt(IFINDEX_AT);
        int handle = qdisc.getInt(HANDLE_AT);
        String name = interfaces.get(ifindex);
        // Handle 0 is a default qdisc, of which a large host has thousands.
        if (name == null || handle == 0) {
            return;
        }
        String kind = new Attributes(qdisc, TCMSG_BYTES).text(TCA_KIND);
        if (kind.equals("clsact") || kind.equals("ingress")) {
            dumpFilters(ifindex, INGRESS, "tc_ingress", name);
        } else {
            dumpFiltersOf(ifindex, handle, name);
        }
        if (kind.equals("clsact")) {
            dumpFilters(ifindex, EGRESS, "tc_egress", name);
        } else if (WITH_FILTERS_ON_CLASSES.contains(kind)) {
            socket.dump(
                    RTM_GETTCLASS,
                    request(ifindex, handle),
                    tcClass -> dumpFiltersOf(ifindex, tcClass.getInt(HANDLE_AT), name));
        }
    }

    private void dumpFiltersOf(int ifindex, int parent, String name) {
        String minor = (parent & 0xffff) == 0 ? "" : Integer.toHexString(parent & 0xffff);
        dumpFilters(ifindex, parent, "tc", name + " parent " + Integer.toHexString(parent >>> 16) + ":" + minor);
    }

    private void dumpFilters(int ifindex, int parent, String kind, String target) {
        socket.dump(RTM_GETTFILTER, request(ifindex, parent), message -> {
            Attributes filter = new Attributes(message, TCMSG_BYTES);
            report(filter, TCA_BPF_ID, kind, target);
            Integer actions = ACTIONS.get(filter.text(TCA_KIND));
            if (actions != null) {
                for (Attributes action :
                        filter.nested(TCA_OPTIONS).nested(actions).items()) {
                    report(action, TCA_ACT_BPF_ID, kind, target);
                }
            }
        });
    }

    private void report(Attributes filterOrAction, int idOption, String kind, String target) {
        int id = filterOrAction.nested(TCA_OPTIONS).integer(idOption);
        // Classic BPF has no id.
        if (id != 0 && filterOrAction.text(TCA_KIND).equals("bpf")) {
            sink.found(id, new Attachment(id, kind, target));
        }
    }
}
