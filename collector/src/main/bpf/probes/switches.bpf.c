// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/* Updates a thread's counter totals as it leaves and enters CPUs. */
#include "../core/kernel.h"
#include "thread_counters.h"

#define OFF_CPU (~0U)

static __always_inline void move(struct task_struct *task, __u32 from_cpu, __u32 to_cpu, int sign)
{
	__u32 tid = task->pid;
	struct thread_counters *thread = bpf_map_lookup_elem(&threads, &tid);

	if (!thread)
		return;
	/* This hook missed a switch of the thread, so its totals cannot be compared with earlier ones. */
	if (thread->cpu != from_cpu)
		thread->validity++;
#pragma unroll
	for (int i = 0; i < MAX_COUNTERS; i++) {
		struct bpf_perf_event_value now = {};

		if (i >= counter_count)
			break;
		if (!read_cpu_counter(i, &now))
			thread->validity++;
		add(&thread->offsets[i], &now, sign);
	}
	thread->cpu = to_cpu;
	thread->switches++;
}

SEC("tp_btf/sched_switch")
int bpfjfr_switch(__u64 *args)
{
	__u32 cpu = bpf_get_smp_processor_id();

	move((void *)args[1], cpu, OFF_CPU, 1);
	move((void *)args[2], OFF_CPU, cpu, -1);
	return 0;
}
