// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Moves a thread's counters along as it leaves and enters CPUs. */
#include "kernel.h"
#include "thread_counters.h"

SEC("tp_btf/sched_switch")
int bpfjfr_switch(__u64 *args)
{
	__u32 previous_tid = ((struct task_struct *)args[1])->pid, next_tid = ((struct task_struct *)args[2])->pid;
	struct thread_counters *previous = bpf_map_lookup_elem(&threads, &previous_tid);
	struct thread_counters *next = bpf_map_lookup_elem(&threads, &next_tid);
	__u32 cpu = bpf_get_smp_processor_id();
	bool failed = false;

	if (!previous && !next)
		return 0;
	for (int i = 0; i < MAX_COUNTERS && i < counter_count; i++) {
		struct bpf_perf_event_value now;

		failed |= !read_cpu_counter(i, &now);
		if (previous)
			add(&previous->offsets[i], &now, 1);
		if (next)
			add(&next->offsets[i], &now, -1);
	}
	/* A thread that leaves another CPU than it entered, or enters twice, has had a switch that went unseen. */
	if (previous) {
		previous->validity += failed || previous->cpu != cpu;
		previous->cpu = -1;
	}
	if (next) {
		next->validity += failed || next->cpu != -1;
		next->cpu = cpu;
		next->switches++;
	}
	return 0;
}
