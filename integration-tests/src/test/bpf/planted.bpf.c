// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Someone else's agent: one costly program and one cheap one, on a system call that only the tests make often. */
#include "test.h"

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 3);
	__type(key, __u32);
	__type(value, __u64);
} runs SEC(".maps");

__u32 sink;

static __always_inline void count_run(__u32 key)
{
	__u64 *count = bpf_map_lookup_elem(&runs, &key);

	if (count)
		__sync_fetch_and_add(count, 1);
}

static __noinline __u32 grind(__u32 state)
{
	for (int i = 0; i < 1000; i++) /* hot */
		state = state * 31 + bpf_get_prandom_u32(); /* hot */
	return state;
}

SEC("tracepoint/syscalls/sys_enter_lseek")
int costly(struct syscall_entry *call)
{
	count_run(0);
	if (mark_of(call->args[1]) >= 0)
		sink = grind(call->args[1]);
	return 1;
}

SEC("tracepoint/syscalls/sys_exit_lseek")
int cheap(void *context)
{
	count_run(1);
	return 1;
}
