/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Makes a thread's own counters out of each CPU's. A thread's total is what it has gathered on CPUs so far, plus how
 * far the current CPU's counter has moved since the thread got there. Only differences of totals mean anything.
 */
#pragma once

#include "../core/base.h"

#define MAX_COUNTERS 4

const volatile __u32 counter_count;

/* False on kernels that refuse bpf_perf_event_read_value. The counters are then pinned, and need no scaling. */
const volatile bool reads_times;

struct thread_counters {
	/* The total so far, less the CPU's counter while the thread is on a CPU. */
	struct bpf_perf_event_value offsets[MAX_COUNTERS];
	__u64 validity; /* totals can be compared only while this stays the same */
	__u32 switches;
	__u32 cpu;
};

/* A CPU's counters are next to each other. */
struct {
	__uint(type, BPF_MAP_TYPE_PERF_EVENT_ARRAY);
	__uint(key_size, sizeof(__u32));
	__uint(value_size, sizeof(__u32));
} counters SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_LRU_HASH);
	__type(key, __u32);
	__type(value, struct thread_counters);
} threads SEC(".maps");

static __always_inline bool read_cpu_counter(int counter, struct bpf_perf_event_value *value)
{
	__u32 index = bpf_get_smp_processor_id() * MAX_COUNTERS + counter;

	if (reads_times)
		return !bpf_perf_event_read_value(&counters, index, value, sizeof(*value));
	*value = (struct bpf_perf_event_value){ .counter = bpf_perf_event_read(&counters, index) };
	return (__s64)value->counter >= 0;
}

static __always_inline void add(struct bpf_perf_event_value *to, const struct bpf_perf_event_value *value, int sign)
{
	to->counter += sign * value->counter;
	to->enabled += sign * value->enabled;
	to->running += sign * value->running;
}
