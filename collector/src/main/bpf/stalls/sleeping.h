/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* How sleeps add up to one stall. */
#pragma once

#include "causes.h"
#include "throttle.h"

static __always_inline void init_stall(struct stall *stall, struct slot *slot, enum stall_cause cause, __u64 start)
{
	__builtin_memset(stall, 0, __builtin_offsetof(struct stall, subject.text));
	__builtin_memcpy(stall->header.thread_name, slot->name, sizeof(slot->name));
	stall->header.kind = RECORD_STALL;
	stall->header.cause = cause;
	stall->header.tid = slot->tid;
	stall->header.start_ns = stall->header.end_ns = stall->header.stack_valid_from_ns = start;
}

static __always_inline bool is_long_enough(struct stall *stall)
{
	__u64 length = elapsed(stall->header.start_ns, stall->header.end_ns);

	return length >= threshold_of(stall->header.cause) ||
	       (stall->header.may_be_over_high && length >= threshold_of(RECLAIM));
}

/* The task must be off its CPU. */
static __always_inline void read_stack(struct stall *stall, struct task_struct *task)
{
	long bytes = bpf_get_task_stack(task, stall->kernel_stack, sizeof(stall->kernel_stack), 0);

	stall->header.frame_count = bytes > 0 ? bytes / sizeof(*stall->kernel_stack) : 0;
}

static __always_inline void describe_target(struct thread *thread, struct task_struct *task)
{
	if (thread->file)
		describe_file(thread->key, thread->file, as_scalar(task));
}

static __always_inline void open_pending_stall(struct thread *thread, struct slot *slot, enum stall_cause cause, __u64 start)
{
	init_stall(&thread->pending_stall, slot, cause, start);
	thread->has_pending = thread->pending_merges = true;
	thread->pending_described = false;
	slot->pending_stall_start_ns = start;
}

/* Sends the pending stall if it has reached the threshold, which is when it was described. */
static __always_inline void close_pending_stall(struct thread *thread, struct slot *slot)
{
	if (!thread->has_pending)
		return;
	if (thread->pending_described)
		send_or_omit(ref_to(thread));
	thread->has_pending = thread->pending_asleep = false;
	slot->pending_stall_start_ns = 0;
}

/* Ends the pending stall once the thread has been on the CPU for too long since its last sleep. */
static __always_inline void count_gap(struct thread *thread, struct slot *slot, __u64 now)
{
	thread->gap_ns += elapsed(thread->resumed_ns, now);
	if (thread->gap_ns >= MERGE_GAP_NS)
		close_pending_stall(thread, slot);
}

static __always_inline enum phase begin_agent_sleep(struct slot *slot, struct task_struct *task, __u32 state, __u64 now)
{
	__u32 traits = traits_of(syscall_number(registers_of(task)));

	if (traits & (TRAIT_NANOSLEEP | TRAIT_PPOLL))
		slot->first_nanosleep_ns = traits & TRAIT_NANOSLEEP ? slot->first_nanosleep_ns ?: now : 0;
	return traits & TRAIT_IDLE && !(state & TASK_UNINTERRUPTIBLE) ? IDLE : ASLEEP;
}

/* Adds the sleep to the pending stall or starts another, and returns the thread's new phase. */
static __always_inline enum phase begin_sleep(struct thread *thread, struct slot *slot, struct task_struct *task,
					      __u32 state, bool is_current, __u64 now)
{
	int stop_kind = stop_kind_of(task, state);
	bool interruptible = state & TASK_INTERRUPTIBLE, stopped = stop_kind >= 0;
	struct wait *wait = &thread->wait;
	enum stall_cause cause;
	__u32 traits;

	if (slot->is_agent_thread)
		return begin_agent_sleep(slot, task, state, now);
	/* Neither reclaim nor a wait for a lock goes on across an idle sleep, so the hook at its end was missed. */
	if (interruptible)
		slot->reclaim_start_ns = thread->reclaim_start_ns = thread->contended_lock = 0;
	traits = begin_wait(thread, task, state, stopped, is_current, now);
	if (thread->reclaim_start_ns)
		return ASLEEP;
	/* A blocking read on an accepted connection is idle, but is recorded, as it may be a slow upload. */
	if (wait->kind.idle && traits & TRAIT_IDLE && !record_idle) {
		close_pending_stall(thread, slot);
		return IDLE;
	}

	cause = stopped ? STOPPED : wait->is_fault ? PAGE_FAULT : BLOCKED;
	if (!thread->has_pending || !thread->pending_merges || interruptible || stopped ||
	    thread->pending_stall.header.cause != cause || thread->syscall != wait->kind.syscall ||
	    thread->target_key != wait->subject_key) {
		close_pending_stall(thread, slot);
		open_pending_stall(thread, slot, cause, now);
		thread->pending_merges = !interruptible && !stopped;
		if (cause == PAGE_FAULT) {
			thread->pending_stall.payload.page_fault.address = thread->fault_address;
		} else if (cause == STOPPED) {
			thread->pending_stall.payload.stopped.kind = stop_kind;
		} else {
			thread->pending_stall.payload.blocked.syscall = wait->kind.syscall;
			thread->pending_stall.payload.blocked.idle = wait->kind.idle;
		}
		thread->syscall = wait->kind.syscall;
		thread->target_key = wait->subject_key;
		thread->file = wait->object;
		thread->descriptor = wait->descriptor;
		if (wait->subject_key && !wait->object)
			keep_path(&thread->pending_stall);
	}
	if (state == TASK_KILLABLE && !BPF_CORE_READ_BITFIELD_PROBED(task, in_iowait))
		thread->pending_stall.header.may_be_over_high = true;
	thread->pending_asleep = true;
	alert(now);
	return wait->kind.idle ? IDLE : ASLEEP;
}

/* A stall of several sleeps has the kind of the longest. */
static __always_inline void end_sleep(struct thread *thread, __u64 since, __u64 now)
{
	struct stall_header *header = &thread->pending_stall.header;

	header->end_ns = now;
	header->sleep_count++;
	header->sleep_time += elapsed(since, now);
	if (elapsed(since, now) < header->longest_sleep)
		return;
	header->longest_sleep = elapsed(since, now);
	header->wait = thread->wait.kind;
	header->holder = thread->wait.holder;
	if (header->cause == BLOCKED)
		thread->pending_stall.payload.blocked.idle = thread->wait.kind.idle;
}
