// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Writes a burst of 64-byte records for each lseek of one process, so that the cost of draining dominates. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define BURST 100

const volatile __u32 target_pid;

struct record {
	__u64 start_ns, duration_ns;
	__u32 tid, index;
	__s64 a, b, c, d, e;
};

const struct record *kept_in_btf __attribute__((unused));

struct {
	__uint(type, BPF_MAP_TYPE_RINGBUF);
	__uint(max_entries, 128 << 20);
} records SEC(".maps");

SEC("tracepoint/syscalls/sys_enter_lseek")
int burst(void *context)
{
	__u64 ids = bpf_get_current_pid_tgid();
	struct record record = { bpf_ktime_get_ns(), 1000, ids, 0, 1, 20, 300, 4000, 50000 };

	for (; ids >> 32 == target_pid && record.index < BURST; record.index++)
		bpf_ringbuf_output(&records, &record, sizeof(record), BPF_RB_NO_WAKEUP);
	return 1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
