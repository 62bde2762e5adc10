// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

const volatile __u32 target_pid;

struct event { __u64 timestamp_ns; __u32 tid; int bytes; } *unused;

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 1 << 22);
} events SEC(".maps");

SEC("tracepoint/syscalls/sys_exit_write")
int on_write(__s64 *record)
{
	__u64 ids = bpf_get_current_pid_tgid();
	struct event event = { bpf_ktime_get_ns(), ids, record[2] };

	if (ids >> 32 == target_pid && event.bytes > 0)
		bpf_ringbuf_output(&events, &event, sizeof(event), 0);
	return 1; /* 0 would hide the event from perf and other listeners */
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
