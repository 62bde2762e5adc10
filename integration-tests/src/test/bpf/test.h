/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Test programs watch one process, and its lseek(2) calls whose offset carries a mark. See Marks.java. */
#pragma once

#include <stdbool.h>
#include <linux/bpf.h>
#include <bpf/bpf_helpers.h>

#define MARK 0x5aLL

#define RING(name, bytes)                           \
	struct {                                    \
		__uint(type, BPF_MAP_TYPE_RINGBUF); \
		__uint(max_entries, bytes);         \
	} name SEC(".maps")

#define PERF_ARRAY(name)                                     \
	struct {                                             \
		__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY); \
		__uint(key_size, 4);                         \
		__uint(value_size, 4);                       \
	} name SEC(".maps")

#define KEEP_TYPE(name) const struct name *unused_##name

const volatile __u32 target_pid;

struct syscall_entry {
	__u64 common;
	__s64 number;
	__u64 args[6];
};

static __always_inline bool is_target(void)
{
	return bpf_get_current_pid_tgid() >> 32 == target_pid;
}

/* The number that a marked call carries, or -1. */
static __always_inline __s64 mark_of(__u64 offset)
{
	return is_target() && offset >> 32 == MARK ? (__s64)(__u32)offset : -1;
}

char LICENSE[] SEC("license") = "Dual MIT/GPL";
