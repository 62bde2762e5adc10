// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Written like other people's tools, which leave things to a loader of their own. */
#include "test.h"

typedef int pid_t;
#include "tool.h"

#ifndef STEP
#define STEP 1
#endif

struct bucket_key {
	char kind[8];
	__u32 parity;
};

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__type(key, struct bucket_key);
	__type(value, __u64);
} buckets SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_PERCPU_ARRAY);
	__uint(max_entries, 1);
	__type(key, __u32);
	__type(value, __u32);
} per_cpu SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 4);
	__type(key, __u32);
	__type(value, __s16);
} preset SEC(".maps");

RING(seeks, 1 << 16);
__u64 total;

static __noinline void tally(__u32 number)
{
	struct bucket_key key = { "seek", number & 1 };
	__u64 none = 0, *count;
	__u32 zero = 0, *here = bpf_map_lookup_elem(&per_cpu, &zero);

	bpf_map_update_elem(&buckets, &key, &none, BPF_NOEXIST);
	count = bpf_map_lookup_elem(&buckets, &key);
	if (count && here) {
		__sync_fetch_and_add(count, 1);
		++*here;
	}
	__sync_fetch_and_add(&total, STEP);
	bpf_printk("seek %u\n", number);
}

SEC("tracepoint")
int unplaced(struct syscall_entry *call)
{
	__s64 number = mark_of(call->args[1]);
	seek_t seek = { target_pid, number };

	if (number >= 0) {
		tally(number);
		bpf_ringbuf_output(&seeks, &seek, sizeof(seek), 0);
	}
	return 1;
}

SEC("fentry/no_such_function")
int for_another_kernel(void *context)
{
	return 0;
}
