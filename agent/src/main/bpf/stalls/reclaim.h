/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Threads that free or compact memory before they get any. What they wait for meanwhile counts as part of that. */
#pragma once

#include "sleeping.h"

enum reclaim_kind { DIRECT, CGROUP, NODE, COMPACTION };

static __always_inline bool find_current(struct thread **thread, struct slot **slot)
{
	__u64 ids = bpf_get_current_pid_tgid();

	return ids >> 32 == jvm_pid && find(ids, thread, slot);
}

/* These hooks can be preempted. The scheduler's leave the run alone while reclaim_since is set. */
static __always_inline int begin_reclaim(enum reclaim_kind kind)
{
	struct thread *thread;
	struct slot *slot;
	__u64 now;

	if (!find_current(&thread, &slot) || slot->of_agent)
		return 0;
	now = bpf_ktime_get_ns();
	*(volatile __u64 *)&thread->reclaim_since = slot->reclaim_since = now;
	thread->reclaim_kind = kind;
	count_gap(thread, slot, now);
	alert(now);
	return 0;
}

static __always_inline int end_reclaim(void *context)
{
	struct thread *thread;
	struct slot *slot;
	struct stall *run;
	__u64 now;

	if (!find_current(&thread, &slot) || !thread->reclaim_since)
		return 0;
	now = bpf_ktime_get_ns();
	run = &thread->run;
	/* Making room for a page is no reason to split a scan of a file. */
	if (run->kind != RECLAIM) {
		thread->resumed = thread->reclaim_since;
		count_gap(thread, slot, now);
	}
	if (!thread->run_open)
		open_run(thread, slot, RECLAIM, thread->reclaim_since);
	if (run->kind == RECLAIM) {
		run->end = run->still_until = now;
		thread->gap = 0;
		if (!thread->run_described && is_long_enough(run)) {
			long bytes = bpf_get_stack(context, run->stack, sizeof(run->stack), 0);

			run->frames = bytes > 0 ? bytes / sizeof(*run->stack) : 0;
			run->number = thread->reclaim_kind;
			thread->run_described = true;
		}
	}
	thread->resumed = now;
	asm volatile("" ::: "memory");
	thread->reclaim_since = slot->reclaim_since = 0;
	return 0;
}

#define RECLAIM_HOOKS(name, tracepoint, kind)                                                    \
	SEC("tp_btf/" tracepoint "_begin") int bpfjfr_##name##_begin(void *context)              \
	{                                                                                        \
		return begin_reclaim(kind);                                                      \
	}                                                                                        \
	SEC("tp_btf/" tracepoint "_end") int bpfjfr_##name##_end(void *context)                  \
	{                                                                                        \
		return end_reclaim(context);                                                     \
	}

RECLAIM_HOOKS(reclaim, "mm_vmscan_direct_reclaim", DIRECT)
RECLAIM_HOOKS(memcg, "mm_vmscan_memcg_reclaim", CGROUP)
RECLAIM_HOOKS(node, "mm_vmscan_node_reclaim", NODE)
RECLAIM_HOOKS(compact, "mm_compaction", COMPACTION)
