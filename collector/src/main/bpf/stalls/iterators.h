/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What the collector runs on demand. Each program is called for every task on the host. */
#pragma once

#include "queueing.h"
#include "sleeping.h"

#define PF_EXITING 0x4

static __always_inline struct task_struct *jvm_task(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;

	return task && is_jvm_thread(task) && !(task->flags & PF_EXITING) ? task : NULL;
}

static __always_inline bool is_on_cpu(struct task_struct *task)
{
	return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
}

/*
 * Runs before and after the scheduler's hooks are attached. The first run, with scan_resets set, adds the threads and
 * resets their state. The second sets the phase of each thread that no hook has seen yet.
 */
SEC("iter/task")
int bpfjfr_scan(struct bpf_iter__task *context)
{
	struct task_struct *task = jvm_task(context);
	struct thread *thread;
	struct slot *slot;
	__u64 now = bpf_ktime_get_ns();
	__u32 state;

	if (!task)
		return 0;
	if (!find_thread(task->pid, &thread, &slot)) {
		if (shared.scan_resets)
			add_thread(task, UNKNOWN);
		return 0;
	}
	if (shared.scan_resets) {
		stop_waiting(&thread->queueing);
		thread->has_pending = thread->pending_asleep = thread->wait.is_sleep = false;
		thread->reclaim_start_ns = 0;
		thread->contended_lock = 0;
		clear_row(thread->slot);
		restart(thread, slot, task, slot->tid, UNKNOWN, now);
		return 0;
	}
	if (slot->phase != UNKNOWN)
		return 0;
	copy_name(slot, task);
	state = state_of(task);
	if (is_on_cpu(task)) {
		restart(thread, slot, task, slot->tid, RUNNING, now);
	} else if (!state) {
		begin_queueing(&thread->queueing, task, now);
		restart(thread, slot, task, slot->tid, QUEUED, now);
	} else {
		restart(thread, slot, task, slot->tid, ASLEEP, now);
		thread->cycle.first_phase = slot->phase = begin_sleep(thread, slot, task, state, false, now);
	}
	return 0;
}

/* The task that is running now has not been charged yet, and may be the culprit. */
static __always_inline void weigh_competitors_so_far(struct thread *copy, struct task_struct *task, __u64 now)
{
	struct cpu *cpu = cpu_at(copy->queueing.cpu), *spare = cpu_at(cpu_count);

	if (!cpu || !spare)
		return;
	bpf_probe_read_kernel(spare, sizeof(*spare), cpu);
	charge_current_holder(cpu_count, task, now);
	leave_cpu_queue(ref_to(copy), cpu_count, now);
}

/* Whether the task has left the phase that its slot shows. */
static __always_inline bool has_left(enum phase phase, struct thread *thread, struct task_struct *task)
{
	return phase >= QUEUED &&
	       (is_on_cpu(task) || switches_of(task) != thread->cycle.switches || (phase >= ASLEEP && !state_of(task)));
}

/* A hook may have closed the stall since it was copied, and added it to a total. */
static __always_inline bool is_still_pending(struct thread *thread, struct stall *copy)
{
	return thread->has_pending && thread->pending_stall.header.start_ns == copy->header.start_ns;
}

static __always_inline void report(struct seq_file *out, struct thread *thread, struct thread *copy)
{
	struct stall *stall = &copy->pending_stall;

	classify(ref_to(copy));
	if (!bpf_seq_write(out, stall, sizeof(*stall)))
		thread->reported_until_ns = stall->header.end_ns;
}

/* Writes each stall that has not been sent, up to now. The hooks still send the whole stall when it ends. */
SEC("iter/task")
int bpfjfr_unfinished(struct bpf_iter__task *context)
{
	struct task_struct *task = jvm_task(context);
	struct thread *thread, *copy = scratch_thread(COPY);
	struct seq_file *out = context->meta->seq;
	struct slot *slot;
	struct stall *stall;
	__u64 now, since, throttled;
	__u32 version, phase;

	if (!task || !copy || !find_thread(task->pid, &thread, &slot) || slot->is_agent_thread)
		return 0;
	stall = &copy->pending_stall;
	version = *(volatile __u32 *)&slot->version;
	bpf_probe_read_kernel(copy, sizeof(*copy), thread);
	copy->key = COPY_KEY;
	phase = slot->phase;
	since = slot->phase_start_ns;
	now = bpf_ktime_get_ns();
	if (has_left(phase, copy, task)) {
		slot->stale_phase_ns = since;
		return 0;
	}

	if (copy->reclaim_start_ns) {
		if (copy->has_pending && stall->header.cause != RECLAIM && copy->pending_described &&
		    is_still_pending(thread, stall))
			report(out, thread, copy);
		if (!copy->has_pending || stall->header.cause != RECLAIM)
			init_stall(stall, slot, RECLAIM, copy->reclaim_start_ns);
		stall->header.end_ns = stall->header.stack_valid_until_ns = now;
		stall->payload.reclaim.kind = copy->reclaim_kind;
		stall->header.in_progress = true;
		if (!stall->header.frame_count && phase != RUNNING)
			read_stack(stall, task);
		if (is_long_enough(stall))
			report(out, thread, copy);
		return 0;
	}

	if (copy->has_pending && copy->pending_asleep) {
		if (phase >= ASLEEP)
			end_sleep(copy, since, now);
		stall->header.in_progress = phase >= ASLEEP || copy->pending_merges;
		stall->header.stack_valid_until_ns = now;
		if (!copy->pending_described && is_long_enough(stall)) {
			describe_target(copy, task);
			read_stack(stall, task);
			copy->pending_described = true;
		}
	} else {
		stall->header.in_progress =
			copy->gap_ns + (phase == RUNNING ? elapsed(copy->resumed_ns, now) : 0) < MERGE_GAP_NS;
	}
	/* If the thread has changed phase since the copy, the stack and subject just read may be of something else. */
	if (copy->has_pending && copy->pending_described && is_still_pending(thread, stall) &&
	    (thread->pending_described || *(volatile __u32 *)&slot->version == version))
		report(out, thread, copy);

	if (phase != QUEUED || now <= since)
		return 0;
	throttled = throttled_time(ref_to(copy), since, now);
	init_stall(stall, slot, 2 * throttled > now - since ? THROTTLE : RUN_QUEUE, since);
	stall->header.stack_valid_from_ns = slot->off_cpu_since_ns;
	stall->header.end_ns = stall->header.stack_valid_until_ns = now;
	stall->header.in_progress = true;
	if (!is_long_enough(stall))
		return 0;
	read_stack(stall, task);
	weigh_competitors_so_far(copy, task, now);
	describe_queueing(ref_to(copy), throttled);
	if (*(volatile __u32 *)&slot->version == version)
		report(out, thread, copy);
	return 0;
}

/* Has the kernel name addresses, so that the JVM needs no copy of /proc/kallsyms. The reader stops after one task. */
SEC("iter/task")
int bpfjfr_symbols(struct bpf_iter__task *context)
{
	static const char format[] = "%pB\n";

	for (int i = 0; i < ADDRESS_BATCH && shared.addresses[i]; i++)
		bpf_seq_printf(context->meta->seq, format, sizeof(format), &shared.addresses[i], sizeof(__u64));
	return 0;
}
