/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Who has each CPU while one of the JVM's threads waits for it. */
#pragma once

#include "targets.h"

#define TICK_SHIFT 20 /* about a millisecond */
#define ROOT_CGROUP_ID 1
#define PF_KTHREAD 0x200000

/* The first two of a CPU's competitors. These are also their keys. */
enum { IDLE_TASK, JVM_THREADS, FIRST_OTHER };

/* All the JVM's threads, or all the processes of one name in one cgroup. A pool would escape blame one by one. */
struct competitor {
	__u64 key;
	__u64 inherited; /* the part of the total that belongs to those which had this place before */
	struct cgroup_ref cgroup;
	/* Its member that ran last, and the one that recently ran longest. */
	struct cpu_holder latest, longest;
	__u64 latest_id, latest_until, latest_time;
	__u64 longest_until, longest_time;
};

/*
 * A CPU samples who runs on it at most once a tick, so many short runs add up to their share without a write for each.
 * A wait of any length is the difference of two readings of the totals.
 */
struct cpu {
	__s64 waiting;
	__u64 charged_until;
	__u64 padding[6]; /* keeps the rest out of the cache line that every switch reads */
	__u64 held[COMPETITORS];
	struct competitor competitors[COMPETITORS];
};

/* After the CPUs comes one more entry, for the iterator's copy. */
struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct cpu);
} cpus SEC(".maps");

const volatile __u32 cpu_count;

static __always_inline struct cpu *cpu_at(__u32 number)
{
	return bpf_map_lookup_elem(&cpus, &number);
}

static __always_inline bool is_due_for_charge(struct cpu *cpu, __u64 now)
{
	return cpu->waiting && cpu->charged_until >> TICK_SHIFT < now >> TICK_SHIFT;
}

static __always_inline void identify_holder(struct cpu_holder *holder, struct task_struct *task)
{
	struct task_struct *leader = READ(task, group_leader);
	struct pid *pid = READ(leader, thread_pid);
	struct upid *id = id_at_level(pid, shared.jvm_level);
	bool visible = READ(pid, level) >= shared.jvm_level && (__u64)READ(id, ns) == shared.jvm_namespace;

	holder->host_pid = READ(task, tgid);
	holder->pid = visible ? READ(id, nr) : 0;
	holder->is_kernel_thread = READ(task, flags) & PF_KTHREAD;
	task = holder->host_pid == jvm_pid ? task : leader;
	__builtin_memset(holder->name, 0, sizeof(holder->name));
	BPF_CORE_READ_STR_INTO(&holder->name, task, comm);
}

/* The kernfs node of the task's cgroup v2, or on a host that leaves all tasks in its root, of its v1 CPU group. */
__noinline __u64 cgroup_node_of(__u64 address)
{
	struct task_struct *task = (void *)address;
	struct kernfs_node *node;

	if (!bpf_core_field_exists(task->cgroups))
		return 0;
	node = BPF_CORE_READ(task, cgroups, dfl_cgrp, kn);
	if (BPF_CORE_READ(node, id) == ROOT_CGROUP_ID && bpf_core_field_exists(task->sched_task_group))
		node = BPF_CORE_READ(task, sched_task_group, css.cgroup, kn) ?: node;
	return (__u64)node;
}

static __always_inline __u64 key_of_process(struct task_struct *task, __u64 cgroup_id)
{
	__u64 name[2] = {};

	bpf_probe_read_kernel_str(name, sizeof(name), &BPF_CORE_READ(task, group_leader)->comm);
	return mix(mix(mix(0, cgroup_id), name[0]), name[1]) | 1ULL << 63;
}

/* The competitor's place on that CPU, or else the place of the one that ran least recently. */
__noinline __u64 place_for(__u32 number, __u64 key)
{
	struct cpu *cpu = cpu_at(number);
	__u64 oldest = FIRST_OTHER, until = ~0ULL;

	for (int i = FIRST_OTHER; cpu && i < COMPETITORS; i++) {
		if (cpu->competitors[i].key == key)
			return i;
		if (cpu->competitors[i].latest_until < until)
			oldest = i, until = cpu->competitors[i].latest_until;
	}
	return oldest;
}

static __always_inline void note_member(struct competitor *pool, struct task_struct *task, __u32 id, __u64 from, __u64 to)
{
	if (pool->latest_id != id) {
		pool->latest_id = id;
		pool->latest_time = 0;
	}
	identify_holder(&pool->latest, task);
	pool->latest_time += elapsed(from, to);
	pool->latest_until = to;
	if (pool->latest_time + elapsed(pool->longest_until, to) >= pool->longest_time) {
		pool->longest = pool->latest;
		pool->longest_time = pool->latest_time;
		pool->longest_until = to;
	}
}

/* Charges the time since the CPU's last charge to the task that is running. The caller holds that run queue's lock. */
__noinline int charge(__u32 number, __u64 address, __u64 now)
{
	struct task_struct *task = (void *)address;
	struct cpu *cpu = cpu_at(number);
	__u32 id = BPF_CORE_READ(task, tgid);
	__u64 key = id ? JVM_THREADS : IDLE_TASK, place = key;
	struct cgroup_ref cgroup = {};
	struct competitor *pool;

	if (!cpu)
		return 0;
	if (id == jvm_pid) {
		id = BPF_CORE_READ(task, pid);
	} else if (id) {
		struct kernfs_node *node = (void *)cgroup_node_of(address);

		cgroup = (struct cgroup_ref){ (__u64)node, BPF_CORE_READ(node, id) };
		key = key_of_process(task, cgroup.id);
		place = place_for(number, key);
	}
	asm volatile("" : "+r"(place));
	if (place >= COMPETITORS)
		return 0;
	pool = &cpu->competitors[place];
	if (pool->key != key) {
		pool->key = key;
		pool->cgroup = cgroup;
		pool->inherited = cpu->held[place];
		pool->longest_time = 0;
	}
	if (id)
		note_member(pool, task, id, cpu->charged_until, now);
	cpu->held[place] += elapsed(cpu->charged_until, now);
	cpu->charged_until = now;
	return 0;
}

/* Makes a competitor the culprit of the thread's wait if it has run for longer than the one so far. */
__noinline int weigh_competitor(thread_ref ref, __u32 number, __u64 place, __u64 earlier_key, __u64 earlier_time)
{
	struct thread *thread = thread_of(ref);
	struct cpu *cpu = cpu_at(number);
	struct competitor *pool;
	struct queueing *wait;
	__u64 before, held;
	bool is_recent;

	asm volatile("" : "+r"(place));
	if (!thread || !cpu || place >= COMPETITORS)
		return 0;
	wait = &thread->queueing;
	pool = &cpu->competitors[place];
	before = wait->held_before[place];
	held = elapsed(pool->inherited > before ? pool->inherited : before, cpu->held[place]);
	if (place == IDLE_TASK) {
		wait->idle_time += held;
		return 0;
	}
	if (held && pool->key == earlier_key)
		held += earlier_time;
	if (held <= wait->culprit_time)
		return 0;
	is_recent = pool->longest_until > wait->cpu_since;
	wait->several_culprits = (is_recent ? pool->longest_time : pool->latest_time) < held - held / 8;
	wait->culprit = is_recent ? pool->longest : pool->latest;
	wait->culprit_cgroup = pool->cgroup;
	wait->culprit_key = pool->key;
	wait->culprit_time = held;
	return 0;
}
