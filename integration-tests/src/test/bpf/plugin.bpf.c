// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* A network plugin's programs. Each lets everything pass, and is named after the way in which the tests attach it. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define PASS(section, name, verdict) \
	SEC(section) int name(void *context) { return verdict; }

PASS("tc", on_clsact, -1)
PASS("tc", on_class, -1)
PASS("tc", on_tcx, -1)
PASS("tc", on_many, -1)
PASS("tc", idle_tc, -1)
PASS("xdp", on_xdp, XDP_PASS)
PASS("xdp", xdp_by_link, XDP_PASS)
PASS("flow_dissector", on_flows, BPF_OK)
PASS("cgroup_skb/ingress", on_cgroup, 1)
PASS("cgroup_skb/ingress", cgroup_by_link, 1)
PASS("cgroup_skb/ingress", idle_cgroup, 1)
PASS("cgroup/connect4", on_connect, 1)
PASS("cgroup/dev", on_device, 1)

char LICENSE[] SEC("license") = "Dual MIT/GPL";
