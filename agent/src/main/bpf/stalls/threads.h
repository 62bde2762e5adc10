/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* What is kept for each of the JVM's threads, from its start to its end. */
#pragma once

#include "records.h"

#define SLOTS 32768
#define CLAIM_TRIES 16

enum phase { UNKNOWN, RUNNING, QUEUED, ASLEEP, IDLE };

/* The part that the JVM may read, so nothing here is trusted as a pointer or an index. See ThreadSlots.java. */
struct slot {
	__u32 version; /* odd while the slot changes */
	__u32 tid;     /* in the JVM's namespace; 0 if the slot is free. In slot 0, how many others have been used */
	__u32 phase;
	__u32 of_agent;
	__u64 since;
	__u64 left_cpu;
	__u64 run_since, reclaim_since;
	/* When an agent thread began a series of nanosleeps, as the JVM makes while a request for a stack is pending. */
	__u64 naps_since;
	__u64 born;
	__u64 queued, asleep, idle; /* totals before the present phase; asleep includes idle */
	__u64 name[2];
};

struct thread_end {
	__u32 kind, index;
	struct slot slot;
};

struct queueing {
	__u32 cpu;
	__u32 longest_cpu;
	__u64 cpu_since, longest_since, longest_until;
	__u64 cfs_rq, throttled_before;
	bool counted;
};

/* A run is a series of sleeps or reclaims that may yet grow. Its record is built in place. */
struct thread {
	__u32 slot;
	bool run_open, run_merges, run_described, run_sleeping;
	__u32 reclaim_kind;
	__u64 reclaim_since;
	__u64 switches;
	__u64 fault_address, fault_instruction;
	__u64 target, file;
	__u64 gap, resumed; /* time on the CPU since the run's end, counted up to resumed */
	struct queueing queueing;
	struct stall run;
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(map_flags, BPF_F_MMAPABLE);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, struct slot);
} slots SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, struct thread);
} threads SEC(".maps");

struct {
	__uint(type, BPF_MAP_TYPE_STACK);
	__uint(max_entries, SLOTS);
	__type(value, __u32);
} free_slots SEC(".maps");

/* Linux 5.10 has no atomic operation that returns a value, but only one insertion of a key succeeds. */
struct {
	__uint(type, BPF_MAP_TYPE_HASH);
	__uint(map_flags, BPF_F_NO_PREALLOC);
	__uint(max_entries, SLOTS);
	__type(key, __u32);
	__type(value, __u32);
} claimed_slots SEC(".maps");

enum { BLANK, COPY };

/* BLANK stays zero. The iterator describes stalls in COPY, since it may not write to what the hooks use. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__uint(max_entries, 2);
	__type(key, __u32);
	__type(value, struct thread);
} spares SEC(".maps");

static __always_inline struct thread *spare(__u32 which)
{
	return bpf_map_lookup_elem(&spares, &which);
}

/* Global functions take only numbers, so they are given a thread's host id, or this for the iterator's copy. */
#define THE_COPY 0

static __always_inline struct thread *thread_of(__u32 key)
{
	return key == THE_COPY ? spare(COPY) : bpf_map_lookup_elem(&threads, &key);
}

static __always_inline struct slot *slot_at(__u32 index)
{
	return bpf_map_lookup_elem(&slots, &index);
}

static __always_inline bool find(__u32 tid, struct thread **thread, struct slot **slot)
{
	*thread = bpf_map_lookup_elem(&threads, &tid);
	*slot = *thread && (*thread)->slot ? slot_at((*thread)->slot) : NULL;
	return *thread && *slot;
}

static __always_inline void step_version(struct slot *slot)
{
	asm volatile("" ::: "memory");
	*(volatile __u32 *)&slot->version += 1;
	asm volatile("" ::: "memory");
}

static __always_inline __u64 elapsed(__u64 from, __u64 to)
{
	return to > from ? to - from : 0;
}

static __always_inline void enter_phase(struct slot *slot, enum phase phase, __u64 now)
{
	__u64 length = elapsed(slot->since, now);

	step_version(slot);
	if (slot->phase == QUEUED)
		slot->queued += length;
	else if (slot->phase >= ASLEEP)
		slot->asleep += length;
	if (slot->phase == IDLE)
		slot->idle += length;
	slot->phase = phase;
	slot->since = now;
	step_version(slot);
}

static __always_inline void copy_name(struct slot *slot, struct task_struct *task)
{
	union {
		char text[8];
		__u64 word;
	} prefix = { "bpfjfr-" };
	__u64 *name = (__u64 *)task->comm;

	slot->name[0] = name[0];
	slot->name[1] = name[1];
	slot->of_agent = slot->name[0] << 8 == prefix.word << 8;
}

static __always_inline __u64 switches_of(struct task_struct *task)
{
	return task->nvcsw + task->nivcsw;
}

static __always_inline struct upid *id_at_level(struct pid *pid, __u64 level)
{
	return (void *)pid + bpf_core_field_offset(pid->numbers) + level * bpf_core_type_size(struct upid);
}

/* Returns 0 if all are taken. */
__noinline __u32 take_slot(void)
{
	struct slot *header = slot_at(0);
	__u32 index = 0, used;

	if (!header || !bpf_map_pop_elem(&free_slots, &index))
		return index;
	used = header->tid;
	for (int i = 1; i <= CLAIM_TRIES; i++) {
		index = used + i;
		if (index < SLOTS && !bpf_map_update_elem(&claimed_slots, &index, &index, BPF_NOEXIST)) {
			__sync_fetch_and_add(&header->tid, 1);
			return index;
		}
	}
	return 0;
}

static __always_inline void free_slot(struct slot *slot, __u32 index)
{
	step_version(slot);
	slot->tid = 0;
	step_version(slot);
	bpf_map_push_elem(&free_slots, &index, BPF_ANY);
}

static __always_inline void restart_slot(struct slot *slot, __u32 tid, enum phase phase, __u64 now)
{
	step_version(slot);
	slot->tid = tid;
	slot->phase = phase;
	slot->born = slot->since = slot->left_cpu = now;
	slot->run_since = slot->reclaim_since = slot->naps_since = 0;
	slot->queued = slot->asleep = slot->idle = 0;
	step_version(slot);
}

/* The hooks pass over the new entry until its slot is set. */
static __always_inline void add_thread(struct task_struct *task, enum phase phase)
{
	struct pid *pid = BPF_CORE_READ(task, thread_pid);
	struct upid *id = id_at_level(pid, BPF_CORE_READ(pid, level));
	struct thread *blank = spare(BLANK), *thread;
	__u32 tid = task->pid, index = take_slot();
	struct slot *slot = slot_at(index);
	long error = index && blank ? bpf_map_update_elem(&threads, &tid, blank, BPF_NOEXIST) : -1;

	if (!slot)
		return;
	thread = error ? NULL : bpf_map_lookup_elem(&threads, &tid);
	if (!thread) {
		if (index)
			free_slot(slot, index);
		if (!bpf_map_lookup_elem(&threads, &tid))
			__sync_fetch_and_add(&shared.untracked, 1);
		return;
	}
	shared.jvm_level = BPF_CORE_READ(pid, level);
	shared.jvm_namespace = (__u64)BPF_CORE_READ(id, ns);
	shared.jvm_credentials = (__u64)BPF_CORE_READ(task, cred);
	copy_name(slot, task);
	restart_slot(slot, BPF_CORE_READ(id, nr), phase, bpf_ktime_get_ns());
	thread->slot = index;
}
