package dev.bpfjfr.linux.bpf;

import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.stream.Stream;

/** The values of {@code enum bpf_attach_type} that can be queried, each with the type of program that it takes. */
enum AttachType {
    CGROUP_INET_INGRESS(0, "cgroup_skb"),
    CGROUP_INET_EGRESS(1, "cgroup_skb"),
    CGROUP_INET_SOCK_CREATE(2, "cgroup_sock"),
    CGROUP_SOCK_OPS(3, "sock_ops"),
    CGROUP_DEVICE(6, "cgroup_device"),
    CGROUP_INET4_BIND(8, "cgroup_sock_addr"),
    CGROUP_INET6_BIND(9, "cgroup_sock_addr"),
    CGROUP_INET4_CONNECT(10, "cgroup_sock_addr"),
    CGROUP_INET6_CONNECT(11, "cgroup_sock_addr"),
    CGROUP_INET4_POST_BIND(12, "cgroup_sock"),
    CGROUP_INET6_POST_BIND(13, "cgroup_sock"),
    CGROUP_UDP4_SENDMSG(14, "cgroup_sock_addr"),
    CGROUP_UDP6_SENDMSG(15, "cgroup_sock_addr"),
    FLOW_DISSECTOR(17, "flow_dissector"),
    CGROUP_SYSCTL(18, "cgroup_sysctl"),
    CGROUP_UDP4_RECVMSG(19, "cgroup_sock_addr"),
    CGROUP_UDP6_RECVMSG(20, "cgroup_sock_addr"),
    CGROUP_GETSOCKOPT(21, "cgroup_sockopt"),
    CGROUP_SETSOCKOPT(22, "cgroup_sockopt"),
    CGROUP_INET4_GETPEERNAME(29, "cgroup_sock_addr"),
    CGROUP_INET6_GETPEERNAME(30, "cgroup_sock_addr"),
    CGROUP_INET4_GETSOCKNAME(31, "cgroup_sock_addr"),
    CGROUP_INET6_GETSOCKNAME(32, "cgroup_sock_addr"),
    CGROUP_INET_SOCK_RELEASE(34, "cgroup_sock"),
    LSM_CGROUP(43, "lsm"),
    TCX_INGRESS(46, "sched_cls"),
    TCX_EGRESS(47, "sched_cls"),
    CGROUP_UNIX_CONNECT(49, "cgroup_sock_addr"),
    CGROUP_UNIX_SENDMSG(50, "cgroup_sock_addr"),
    CGROUP_UNIX_RECVMSG(51, "cgroup_sock_addr"),
    CGROUP_UNIX_GETPEERNAME(52, "cgroup_sock_addr"),
    CGROUP_UNIX_GETSOCKNAME(53, "cgroup_sock_addr"),
    NETKIT_PRIMARY(54, "sched_cls"),
    NETKIT_PEER(55, "sched_cls");

    final int number;
    final String programType;

    AttachType(int number, String programType) {
        this.number = number;
        this.programType = programType;
    }

    static Stream<AttachType> ofCgroups() {
        return Stream.of(values()).filter(type -> type.name().contains("CGROUP"));
    }

    static List<AttachType> taking(Set<String> programTypes, Stream<AttachType> candidates) {
        return candidates
                .filter(type -> programTypes.contains(type.programType))
                .toList();
    }

    /** As libbpf names it. */
    String kind() {
        return name().toLowerCase(Locale.ROOT);
    }
}
