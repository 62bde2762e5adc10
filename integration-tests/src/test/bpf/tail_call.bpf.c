// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
#include "test.h"

__u64 jumps SEC(".data.counts") = 100;

SEC("tp")
int next(void *context)
{
	__sync_fetch_and_add(&jumps, 1);
	return 1;
}

struct {
	__uint(type, BPF_MAP_TYPE_PROG_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__array(values, int(void *));
} stages SEC(".maps") = { .values = { next } };

SEC("tp/syscalls/sys_enter_lseek")
int first(struct syscall_entry *call)
{
	if (mark_of(call->args[1]) >= 0)
		bpf_tail_call(call, &stages, 0);
	return 1;
}
