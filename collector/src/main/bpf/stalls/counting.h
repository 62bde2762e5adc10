/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Adds every wait to its thread's total for that cause and target, and lists the longest one by one. */
#pragma once

#include "targets.h"

#define TARGET_TRIES 4
#define STACK_SLACK 512 /* frames change their size as methods are compiled */
#define THREAD_START_NS 10000000
#define FEW_LISTED_WAITS 2000 /* beyond these in a period, waits leave a filling ring to the stalls */
#define OUTERMOST_WAIT_NS 3000000000ULL
#define STALE_TARGET_NS 10000000000ULL
#define STALE_TOTAL_TICKS 2000 /* by then the collector has usually read it */

/* What the JVM must not see of a target, since the key is made from kernel addresses. */
struct target_use {
	__u64 key, used_ns;
	__u32 id, generation;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, WAIT_TARGETS);
	__type(key, __u32);
	__type(value, struct target_use);
} target_uses SEC(".maps");

/* The targets that are being written. As with slots, only one CPU can insert an index. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(max_entries, 64);
	__type(key, __u32);
	__type(value, __u32);
} claimed_targets SEC(".maps");

static __always_inline __u32 id_of_other(__u32 cause, bool idle)
{
	return cause << ID_CAUSE_SHIFT | (__u32)idle << ID_IDLE_SHIFT;
}

static __always_inline void describe_wait(struct wait_target *target, __u32 index, struct thread *thread, __u64 task)
{
	struct wait *wait = &thread->wait;
	struct subject *subject = &target->subject;

	target->kind = wait->kind;
	subject->kind = NO_TEXT;
	subject->length = 0;
	if (!wait->subject_key)
		return;
	if (wait->kind.cause == WAIT_RUN_QUEUE) {
		__builtin_memcpy(subject->text, wait->holder.name, TASK_COMM_LEN);
		subject->length = TASK_COMM_LEN;
		subject->kind = PLAIN_TEXT;
	} else if (wait->kind.cause == WAIT_THROTTLE) {
		subject->kind = describe_cgroup(TARGET_KEY | index, wait->object);
	} else if (wait->object) {
		describe_file(TARGET_KEY | index, wait->object, task);
	} else {
		/* The path that the system call was given. */
		bpf_probe_read_kernel(subject, sizeof(*subject), &thread->pending_stall.subject);
	}
}

/* Gives an entry to the target of the thread's wait. Returns its id, or 0 if another CPU was first. */
__noinline __u32 add_target(thread_ref ref, __u32 index, __u64 key, __u64 task)
{
	struct target_use *use = bpf_map_lookup_elem(&target_uses, &index);
	struct wait_target *target = target_at(index);
	struct thread *thread = thread_of(ref);
	__u32 id = 0;

	if (!use || !target || !thread || bpf_map_update_elem(&claimed_targets, &index, &index, BPF_NOEXIST))
		return 0;
	if (use->key == key) {
		id = use->id;
	} else if (!use->key || elapsed(use->used_ns, thread->wait.until_ns) > STALE_TARGET_NS) {
		use->key = 0;
		use->used_ns = thread->wait.until_ns;
		use->generation = use->generation % ((1U << (31 - ID_GENERATION_SHIFT)) - 1) + 1;
		id = use->generation << ID_GENERATION_SHIFT | id_of_other(thread->wait.kind.cause, thread->wait.kind.idle) | index;
		*(volatile __u32 *)&target->id = 0;
		describe_wait(target, index, thread, task);
		asm volatile("" ::: "memory");
		target->id = use->id = id;
		asm volatile("" ::: "memory");
		use->key = key;
	}
	bpf_map_delete_elem(&claimed_targets, &index);
	return id;
}

/* The id of the target of the thread's wait, or 0 if the table has no room for it. */
__hot __u32 find_target(thread_ref ref, __u64 key, __u64 task, __u64 now)
{
	__u32 spare = WAIT_TARGETS;

	for (__u32 i = 0; i < TARGET_TRIES; i++) {
		__u32 index = ((key >> 32) + i) % WAIT_TARGETS;
		struct target_use *use = bpf_map_lookup_elem(&target_uses, &index);

		if (!use)
			return 0;
		if (use->key == key) {
			/* Written seldom, so that CPUs can share the cache line. */
			if (elapsed(use->used_ns, now) > STALE_TARGET_NS / 16)
				use->used_ns = now;
			return use->id;
		}
		if (spare == WAIT_TARGETS && (!use->key || elapsed(use->used_ns, now) > STALE_TARGET_NS))
			spare = index;
	}
	return spare < WAIT_TARGETS ? add_target(ref, spare, key, task) : 0;
}

/* The place of the target's total in the row, or 0. */
__hot __u64 place_in_row(thread_ref ref, __u32 id, __u32 tick)
{
	struct thread *thread = thread_of(ref);
	struct wait_row *row = row_of(thread ? thread->slot : 0);

	if (!thread || !row || !thread->slot || thread->slot >= WAIT_ROWS)
		return 0;
	for (int i = OTHER_TOTALS; i < ROW_TOTALS; i++)
		if (row->totals[i].target == id || !row->totals[i].target)
			return i;
	for (int i = OTHER_TOTALS; i < ROW_TOTALS; i++)
		if (tick - thread->total_used_at[i] > STALE_TOTAL_TICKS)
			return i;
	return 0;
}

/* The total that stands in for the target's. */
static __always_inline struct wait_total *other_total(struct wait_row *row, __u32 id)
{
	bool idle = id >> ID_IDLE_SHIFT & 1;
	__u64 cause = id >> ID_CAUSE_SHIFT & 15;
	bool for_work = idle && cause != WAIT_THREAD && cause != WAIT_SLEEP;
	struct wait_total *total = &row->totals[for_work ? WAIT_CAUSE_COUNT : cause];

	total->target = id_of_other(for_work ? WAIT_UNKNOWN : cause, idle);
	return total;
}

/* Returns the id of the total that it added to. */
__hot __u32 add_to_row(thread_ref ref, __u32 id, __u32 count, __u64 time, __u64 until)
{
	__u32 tick = until >> USE_TICK_SHIFT;
	__u64 place = id >> ID_GENERATION_SHIFT ? place_in_row(ref, id, tick) : 0;
	struct thread *thread = thread_of(ref);
	struct wait_row *row = row_of(thread ? thread->slot : 0);
	struct wait_total *total;

	asm volatile("" : "+r"(place));
	if (!thread || !row || place >= ROW_TOTALS)
		return 0;
	if (thread->slot >= WAIT_ROWS) {
		total = other_total(row, id);
		__sync_fetch_and_add(&total->count, count);
		__sync_fetch_and_add(&total->time, time);
		__sync_fetch_and_add(&row->version, 2);
		return total->target;
	}
	thread->total_used_at[place] = tick;
	step_version(&row->version);
	total = place ? &row->totals[place] : other_total(row, id);
	if (place && total->target != id) {
		struct wait_total *other = other_total(row, total->target);

		other->count += total->count;
		other->time += total->time;
		*total = (struct wait_total){ id };
	}
	total->count += count;
	total->time += time;
	row->until_ns = until;
	step_version(&row->version);
	return total->target;
}

/* A thread waits for work in its outermost loop, so a wait that is deeper in its stack than others lately is part of a task. */
static __always_inline bool is_nested(struct thread *thread)
{
	return thread->wait.stack_pointer + STACK_SLACK < thread->outermost_stack_pointer &&
	       elapsed(thread->outermost_wait_ns, thread->wait.since_ns) < OUTERMOST_WAIT_NS;
}

static __always_inline enum wait_group group_of(struct thread *thread, struct slot *slot)
{
	struct wait *wait = &thread->wait;

	if (!wait->kind.idle)
		return GROUP_BUSY;
	if (is_nested(thread))
		return GROUP_NESTED;
	/* A new thread waits for its starter before it has entered any loop. */
	if (elapsed(slot->tracked_since_ns, wait->until_ns) > THREAD_START_NS)
		thread->outermost_stack_pointer = wait->stack_pointer;
	thread->outermost_wait_ns = wait->until_ns;
	/* A selector that a peer's answer woke. */
	return wait->subject_key ? GROUP_NESTED : GROUP_OUTERMOST;
}

/* Beyond the allowance, the shortest length that is listed rises by a quarter for each eighth of it. See WaitList.java. */
static __always_inline void list_wait(struct thread *thread, struct slot *slot, __u32 id)
{
	struct wait *wait = &thread->wait;
	__u64 group = group_of(thread, slot), length = elapsed(wait->since_ns, wait->until_ns);
	struct listed_wait record = {
		RECORD_WAIT, slot->tid, id, wait->waker, wait->since_ns, wait->until_ns, wait->continues, group,
	};
	struct wait_list *list = &shared.lists[group];
	__u32 allowance = list->allowance, listed = list->count;

	if (!allowance || length < list->shortest_ns)
		return;
	if ((listed > FEW_LISTED_WAITS && bpf_ringbuf_query(&records, BPF_RB_AVAIL_DATA) > RING_BYTES / 4) ||
	    !try_to_send(&record, sizeof(record))) {
		/* The collector is behind. The list stays complete from the new length on. */
		list->shortest_ns = length + 1;
		return;
	}
	__sync_fetch_and_add(&list->count, 1);
	if (listed >= allowance && listed % (allowance / 8 + 1) == 0)
		list->shortest_ns += list->shortest_ns / 4;
}

/* Counts the wait that the thread's record describes, and returns the id of its total. */
__hot __u32 count_wait(thread_ref ref, __u64 task)
{
	struct thread *thread = thread_of(ref);
	struct slot *slot = slot_of(thread);
	struct wait *wait;
	__u32 id = 0;
	bool on_futex;

	if (!thread || !slot)
		return 0;
	wait = &thread->wait;
	on_futex = wait->kind.cause == WAIT_THREAD || wait->kind.cause == WAIT_SLEEP;
	if (!on_futex)
		id = find_target(ref, mix(mix(mix(1, wait->kind.word), wait->subject_key), 0) | 1, task, wait->until_ns);
	id = add_to_row(ref, id ?: id_of_other(wait->kind.cause, wait->kind.idle), on_futex || !wait->continues,
			elapsed(wait->since_ns, wait->until_ns), wait->until_ns);
	list_wait(thread, slot, id);
	return id;
}

/* For time that only the kernel's totals show, after a hook was skipped. */
static __always_inline void count_unseen(thread_ref ref, enum wait_cause cause, bool idle, __s64 time, __u64 now)
{
	if (time > 0)
		add_to_row(ref, id_of_other(cause, idle), 1, time, now);
}
