// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* In perf's style, but for a kernel without kprobes: a tracepoint, a static map with flags, and globals beside it. */
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

struct old_map_def {
	unsigned int type, key_size, value_size, max_entries, map_flags;
};

struct old_map_def SEC("maps") unused_first = { BPF_MAP_TYPE_HASH, 4, 4, __NR_CPUS__, BPF_F_NO_PREALLOC };
static struct old_map_def SEC("maps") sums = { BPF_MAP_TYPE_ARRAY, 4, 8, 2 };
const volatile __u32 target_pid;

SEC("syscalls:sys_enter_lseek")
int on_lseek(__u64 *record)
{
	__u32 key = LINUX_VERSION_CODE >= 0x50a00;
	__u64 *sum = bpf_map_lookup_elem(&sums, &key);

	if (sum && bpf_get_current_pid_tgid() >> 32 == target_pid && record[3] >> 32 == 0x5a)
		__sync_fetch_and_add(sum, (__u32)record[3]);
	return 1;
}

char _license[] SEC("license") = "Dual MIT/GPL";
int _version SEC("version") = LINUX_VERSION_CODE;
