/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Threads that free or compact memory before they get any. What they wait for meanwhile counts as part of that. */
#pragma once

#include "java_stacks.h"
#include "sleeping.h"

/* These hooks can be preempted. The scheduler's hooks leave the pending stall alone while reclaim_start_ns is set. */
static __always_inline int begin_reclaim(enum reclaim_kind kind)
{
	struct thread *thread;
	struct slot *slot;
	__u64 now;

	if (!find_current(&thread, &slot) || slot->is_agent_thread)
		return 0;
	now = bpf_ktime_get_ns();
	*(volatile __u64 *)&thread->reclaim_start_ns = slot->reclaim_start_ns = now;
	thread->reclaim_kind = kind;
	count_gap(thread, slot, now);
	alert(now);
	return 0;
}

static __always_inline int end_reclaim(void *context)
{
	struct thread *thread;
	struct slot *slot;
	struct stall *stall;
	__u64 now;

	if (!find_current(&thread, &slot) || !thread->reclaim_start_ns)
		return 0;
	now = bpf_ktime_get_ns();
	stall = &thread->pending_stall;
	/* A short reclaim between the page faults or reads of one file counts as a gap, and does not split their stall. */
	if (stall->header.cause != RECLAIM) {
		thread->resumed_ns = thread->reclaim_start_ns;
		count_gap(thread, slot, now);
	}
	if (!thread->has_pending)
		open_pending_stall(thread, slot, RECLAIM, thread->reclaim_start_ns);
	if (stall->header.cause == RECLAIM) {
		stall->header.end_ns = stall->header.stack_valid_until_ns = now;
		thread->gap_ns = 0;
		if (!thread->pending_described && is_long_enough(stall)) {
			long bytes = bpf_get_stack(context, stall->kernel_stack, sizeof(stall->kernel_stack), 0);

			stall->header.frame_count = bytes > 0 ? bytes / sizeof(*stall->kernel_stack) : 0;
			stall->payload.reclaim.kind = thread->reclaim_kind;
			thread->pending_described = true;
			thread->stack_copied_ns = 0;
		}
		if (needs_new_java_stack(thread, now))
			add_java_stack(ref_to(thread), true, now);
	}
	thread->resumed_ns = now;
	asm volatile("" ::: "memory");
	thread->reclaim_start_ns = slot->reclaim_start_ns = 0;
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

RECLAIM_HOOKS(reclaim, "mm_vmscan_direct_reclaim", DIRECT_RECLAIM)
RECLAIM_HOOKS(memcg, "mm_vmscan_memcg_reclaim", CGROUP_RECLAIM)
RECLAIM_HOOKS(node, "mm_vmscan_node_reclaim", NODE_RECLAIM)
RECLAIM_HOOKS(compact, "mm_compaction", COMPACTION)
