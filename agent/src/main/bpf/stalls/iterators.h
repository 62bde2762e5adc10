/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What the collector runs on demand. Each program is called for every task on the host. */
#pragma once

#include "queueing.h"
#include "sleeping.h"

#define PF_EXITING 0x4

static __always_inline struct task_struct *jvm_task(struct bpf_iter__task *context)
{
	struct task_struct *task = context->task;

	return task && task->tgid == jvm_pid && !(task->flags & PF_EXITING) ? task : NULL;
}

static __always_inline bool is_on_cpu(struct task_struct *task)
{
	return BPF_CORE_READ_BITFIELD_PROBED(task, on_cpu);
}

/*
 * Runs twice around the attaching of the scheduler's hooks: before, to forget what is stale, and after, to settle the
 * phase of each thread that has not shown it by itself.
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
	if (!find(task->pid, &thread, &slot)) {
		if (shared.forgetting)
			add_thread(task, UNKNOWN);
		return 0;
	}
	if (shared.forgetting) {
		count_waiting(&thread->queueing, false);
		thread->run_open = thread->run_sleeping = false;
		thread->reclaim_since = 0;
		restart_slot(slot, slot->tid, UNKNOWN, now);
		return 0;
	}
	if (slot->phase != UNKNOWN)
		return 0;
	copy_name(slot, task);
	thread->switches = switches_of(task);
	state = state_of(task);
	if (is_on_cpu(task)) {
		enter_phase(slot, RUNNING, now);
	} else if (!state) {
		begin_queueing(&thread->queueing, task, now);
		restart_slot(slot, slot->tid, QUEUED, now);
	} else {
		restart_slot(slot, slot->tid, ASLEEP, now);
		slot->phase = begin_sleep(thread, slot, task, state, false, now);
	}
	return 0;
}

/* The holder of the CPU is not in the log until its turn ends. */
static __always_inline void weigh_present_holder(struct thread *copy, struct task_struct *task, __u64 now)
{
	struct queueing *wait = &copy->queueing;
	struct cpu *cpu = cpu_at(wait->cpu);
	struct task_struct *holder;
	__u64 since, held;

	if (!cpu || wait->cpu != wait->longest_cpu || !bpf_core_field_exists(task->se.cfs_rq))
		return;
	holder = BPF_CORE_READ(task, se.cfs_rq, rq, curr);
	since = turn_at(cpu, cpu->last)->until;
	held = elapsed(since > wait->cpu_since ? since : wait->cpu_since, now) +
	       time_held(wait->cpu, holder_id(holder), wait->cpu_since, now);
	if (held > copy->run.part) {
		copy->run.part = held;
		identify_holder(&copy->run.culprit, holder);
	}
}

/* Writes each stall that has not been sent, as far as it has come. The hooks will send it again, and whole. */
SEC("iter/task")
int bpfjfr_unfinished(struct bpf_iter__task *context)
{
	struct task_struct *task = jvm_task(context);
	struct thread *thread, *copy = spare(COPY);
	struct seq_file *out = context->meta->seq;
	struct slot *slot;
	struct stall *run;
	__u64 now, since, throttled;
	__u32 version, phase;

	if (!task || !copy || !find(task->pid, &thread, &slot) || slot->of_agent)
		return 0;
	run = &copy->run;
	version = *(volatile __u32 *)&slot->version;
	bpf_probe_read_kernel(copy, sizeof(*copy), thread);
	phase = slot->phase;
	since = slot->since;
	now = bpf_ktime_get_ns();

	if (copy->reclaim_since) {
		if (copy->run_open && run->kind != RECLAIM && copy->run_described)
			bpf_seq_write(out, run, sizeof(*run));
		if (!copy->run_open || run->kind != RECLAIM)
			start_record(run, slot, RECLAIM, copy->reclaim_since);
		run->end = run->still_until = now;
		run->number = copy->reclaim_kind;
		run->in_progress = true;
		if (!run->frames && phase != RUNNING)
			read_stack(run, task);
		if (is_long_enough(run))
			bpf_seq_write(out, run, sizeof(*run));
		return 0;
	}

	if (copy->run_open && copy->run_sleeping) {
		if (phase >= ASLEEP)
			end_sleep(copy, since, now);
		run->in_progress = phase >= ASLEEP || copy->run_merges;
		run->still_until = now;
		if (!copy->run_described && is_long_enough(run))
			describe_sleep(THE_COPY, copy, task);
	} else {
		run->in_progress = copy->gap + (phase == RUNNING ? elapsed(copy->resumed, now) : 0) < MERGE_GAP_NS;
	}
	/* A thread that has moved on meanwhile leaves a torn copy, unless the copy was described before. */
	if (copy->run_open && copy->run_described && (thread->run_described || *(volatile __u32 *)&slot->version == version))
		bpf_seq_write(out, run, sizeof(*run));

	if (phase != QUEUED || now <= since)
		return 0;
	throttled = throttled_part(THE_COPY, since, now);
	start_record(run, slot, 2 * throttled > now - since ? THROTTLE : QUEUE_WAIT, since);
	run->still_since = slot->left_cpu;
	run->end = run->still_until = now;
	run->in_progress = true;
	if (!is_long_enough(run))
		return 0;
	read_stack(run, task);
	describe_queueing(THE_COPY, throttled);
	if (run->kind == QUEUE_WAIT)
		weigh_present_holder(copy, task, now);
	if (*(volatile __u32 *)&slot->version == version)
		bpf_seq_write(out, run, sizeof(*run));
	return 0;
}

/* The kernel names its own addresses, which spares the JVM a copy of /proc/kallsyms. The reader stops after one task. */
SEC("iter/task")
int bpfjfr_symbols(struct bpf_iter__task *context)
{
	static const char format[] = "%pB\n";

	for (int i = 0; i < SYMBOL_BATCH && shared.unnamed[i]; i++)
		bpf_seq_printf(context->meta->seq, format, sizeof(format), &shared.unnamed[i], sizeof(__u64));
	return 0;
}
