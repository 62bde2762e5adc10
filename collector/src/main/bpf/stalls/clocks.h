/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/*
 * Ties a slot's totals to the kernel's own for the task. A kernel may skip a hook, but cannot miss a switch in
 * sum_exec_runtime or run_delay. Both are up to date when the task leaves a CPU.
 */
#pragma once

#include "counting.h"

/* The scheduler reads its clock a little before the hooks read theirs. */
#define CLOCK_SKEW_NS 100000

/* Before Linux 5.14 it is kept only while schedstats or delay accounting are built in and on. */
static __always_inline bool keeps_run_delay(struct task_struct *task)
{
	return bpf_core_field_exists(task->sched_info.pcount) && task->sched_info.pcount;
}

/* For a task that is about to run: how long it has waited. */
static __always_inline __u64 present_run_delay(struct task_struct *task)
{
	if (!keeps_run_delay(task) || !bpf_core_field_exists(task->se.cfs_rq) || !task->sched_info.last_queued)
		return 0;
	return elapsed(task->sched_info.last_queued, task->se.cfs_rq->rq->clock);
}

static __always_inline __u64 runtime_in_cycle(struct slot *slot, struct task_struct *task)
{
	return elapsed(slot->runtime_ns, task->se.sum_exec_runtime);
}

static __always_inline __u64 run_delay_in_cycle(struct cycle *cycle, struct task_struct *task)
{
	return elapsed(cycle->run_delay, run_delay_of(task));
}

/*
 * Ends the cycle of a thread that leaves its CPU, and replaces what the hooks measured of it with the kernel's figures.
 * The corrections are signed, so a total can go back a little.
 */
static __always_inline void end_cycle(struct thread *thread, struct slot *slot, struct task_struct *task, enum phase next,
				      __u64 now)
{
	struct cycle *cycle = &thread->cycle;
	__s64 not_run = elapsed(slot->phase_start_ns, now) - runtime_in_cycle(slot, task);
	__s64 more_queued = keeps_run_delay(task) ? run_delay_in_cycle(cycle, task) - cycle->queued_ns : 0;
	__s64 stolen, more_asleep;

	/* From Linux 6.12 to 6.14, run_delay can include a sleep during which the task was migrated. */
	if (!cycle->missed_hook && more_queued > CLOCK_SKEW_NS)
		more_queued = 0;
	if (cycle->missed_hook)
		stolen = 0;
	else if (cycle->first_phase < ASLEEP)
		stolen = not_run - more_queued;
	else
		stolen = not_run > CLOCK_SKEW_NS ? not_run : 0;
	more_asleep = not_run - more_queued - stolen;
	if (cycle->missed_hook && !slot->is_agent_thread) {
		count_unseen(ref_to(thread), WAIT_RUN_QUEUE, false, more_queued, now);
		if (cycle->first_phase >= ASLEEP)
			count_unseen(ref_to(thread), WAIT_UNKNOWN, cycle->first_phase == IDLE, more_asleep, now);
	}

	step_version(&slot->version);
	slot->run_queue_ns += more_queued;
	slot->stolen_ns += stolen;
	slot->sleep_ns += more_asleep;
	if (cycle->first_phase == IDLE)
		slot->idle_ns += more_asleep;
	slot->runtime_ns = task->se.sum_exec_runtime;
	change_phase(slot, next, now);
	step_version(&slot->version);
	begin_cycle(cycle, task, next);
}
