package dev.bpfjfr.linux.bpf;

import dev.bpfjfr.linux.BpfException;
import dev.bpfjfr.linux.net.Attributes;
import dev.bpfjfr.linux.net.NetworkNamespace;
import dev.bpfjfr.linux.net.RouteSocket;
import dev.bpfjfr.linux.sys.Fd;
import java.nio.ByteBuffer;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Finds the programs that are attached to network interfaces without a link, as {@code bpftool net} does. XDP comes from
 * one dump of the interfaces, which libbpf's {@code bpf_xdp_query} would repeat for each of them.
 */
public final class NetworkSearch implements Search {
    public static final Set<String> PROGRAM_TYPES = Set.of("xdp", "sched_cls", "sched_act", "flow_dissector");

    private static final int RTM_GETLINK = 18;
    private static final int IFINDEX_AT = 4;
    private static final int IFINFOMSG_BYTES = 16;
    private static final int IFLA_IFNAME = 3;
    private static final int IFLA_LINKINFO = 18;
    private static final int IFLA_INFO_KIND = 1;
    private static final int IFLA_EXT_MASK = 29;
    private static final int RTEXT_FILTER_SKIP_STATS = 8;
    private static final int IFLA_XDP = 43;
    private static final int IFLA_XDP_DRV_PROG_ID = 5;

    /** As {@code ip link} names them, in the order of their attributes from {@link #IFLA_XDP_DRV_PROG_ID} on. */
    private static final List<String> XDP_MODES = List.of("xdpdrv", "xdpgeneric", "xdpoffload");

    private final Set<String> programTypes;
    private final List<AttachType> tcx;
    private final List<AttachType> netkit;
    private final NetworkNamespace home;
    private final Deque<NetworkNamespace> namespaces;
    private final Sink<Attachment> sink;
    private final LinkFilter filter;
    private final ProgramQuery query;
    private @Nullable RouteSocket socket;
    private boolean complete = true;

    /**
     * @param namespaces the calling thread enters each in turn, and stays in the last. An interface outside the first is
     *     named with its namespace
     */
    public NetworkSearch(Set<String> programTypes, List<NetworkNamespace> namespaces, Sink<Attachment> sink)
            throws BpfException {
        this.programTypes = programTypes;
        this.namespaces = new ArrayDeque<>(namespaces);
        this.sink = sink;
        home = namespaces.get(0);
        tcx = AttachType.taking(programTypes, Stream.of(AttachType.TCX_INGRESS, AttachType.TCX_EGRESS));
        netkit = AttachType.taking(programTypes, Stream.of(AttachType.NETKIT_PRIMARY, AttachType.NETKIT_PEER));
        filter = new LinkFilter(sink);
        query = new ProgramQuery();
    }

    @Override
    public boolean step() {
        if (socket == null) {
            begin(namespaces.remove());
        } else if (!socket.step()) {
            complete &= socket.isComplete();
            socket.close();
            socket = null;
        }
        return socket != null || !namespaces.isEmpty();
    }

    private void begin(NetworkNamespace namespace) {
        if (!namespace.enter()) {
            complete = false;
            return;
        }
        findFlowDissector(namespace);
        String suffix = namespace.equals(home) ? "" : " (netns " + namespace.inode() + ")";
        Map<Integer, String> names = new HashMap<>();
        ByteBuffer request = RouteSocket.request(IFINFOMSG_BYTES + 8)
                .putShort(IFINFOMSG_BYTES, (short) 8)
                .putShort(IFINFOMSG_BYTES + 2, (short) IFLA_EXT_MASK)
                .putInt(IFINFOMSG_BYTES + 4, RTEXT_FILTER_SKIP_STATS);
        socket = new RouteSocket();
        socket.dump(RTM_GETLINK, request, message -> {
            Attributes device = new Attributes(message, IFINFOMSG_BYTES);
            String name = device.text(IFLA_IFNAME) + suffix;
            names.put(message.getInt(IFINDEX_AT), name);
            onInterface(message.getInt(IFINDEX_AT), name, device);
        });
        if (programTypes.contains("sched_cls") || programTypes.contains("sched_act")) {
            new TcFilters(socket, names, sink).queueDumps();
        }
    }

    private void findFlowDissector(NetworkNamespace namespace) {
        List<AttachType> types = AttachType.taking(programTypes, Stream.of(AttachType.FLOW_DISSECTOR));
        try (Fd fd = types.isEmpty() ? null : Fd.openForReading(namespace.path())) {
            if (fd != null) {
                List<Attachment> found = query.attachedTo(fd.number(), types, "netns " + namespace.inode());
                filter.offer(found, "netns", HostLinks.namespace(namespace.inode()));
            }
        }
    }

    private void onInterface(int ifindex, String name, Attributes device) {
        List<Attachment> xdp = new ArrayList<>();
        Attributes modes = device.nested(IFLA_XDP);
        for (int mode = 0; mode < XDP_MODES.size(); mode++) {
            int id = modes.integer(IFLA_XDP_DRV_PROG_ID + mode);
            if (id != 0) {
                xdp.add(new Attachment(id, XDP_MODES.get(mode), name));
            }
        }
        String linkTarget = HostLinks.device(ifindex);
        filter.offer(xdp, "xdp", linkTarget);
        filter.offer(query.attachedTo(ifindex, tcx, name), "tcx", linkTarget);
        if (device.nested(IFLA_LINKINFO).text(IFLA_INFO_KIND).equals("netkit")) {
            filter.offer(query.attachedTo(ifindex, netkit, name), "netkit", linkTarget);
        }
    }

    @Override
    public boolean isComplete() {
        return complete && !query.isRefused();
    }

    @Override
    public void close() {
        query.close();
        if (socket != null) {
            socket.close();
        }
    }
}
