/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Why a runnable thread did not run: a quota, or someone else on its CPU. */
#pragma once

#include "targets.h"

#define TURNS 64
#define TICK_SHIFT 20 /* about a millisecond */
#define MAX_GROUP_DEPTH 16
#define NO_QUOTA (~0ULL)

/* A stretch of time in which one holder had a CPU. */
struct turn {
	__u64 until;
	struct cpu_holder holder;
};

/*
 * While one of the JVM's threads waits for a CPU, that CPU's log samples who runs on it, at most once a tick. A turn
 * starts where the one before it ends, so many short runs add up to their share of the time without a write for each.
 */
struct cpu {
	__s64 waiting;
	__u64 last;
	__u64 padding[6]; /* keeps the log out of the cache line that every switch reads */
	struct turn turns[TURNS];
};

struct {
	__uint(type, BPF_MAP_TYPE_ARRAY);
	__type(key, __u32);
	__type(value, struct cpu);
} cpus SEC(".maps");

static __always_inline struct cpu *cpu_at(__u32 number)
{
	return bpf_map_lookup_elem(&cpus, &number);
}

static __always_inline struct turn *turn_at(struct cpu *cpu, __u64 index)
{
	asm volatile("" : "+r"(index));
	return &cpu->turns[index % TURNS];
}

static __always_inline __u32 holder_id(struct task_struct *task)
{
	__u32 pid = BPF_CORE_READ(task, tgid);

	return pid == jvm_pid ? BPF_CORE_READ(task, pid) : pid;
}

static __always_inline void identify_holder(struct cpu_holder *holder, struct task_struct *task)
{
	struct task_struct *leader = BPF_CORE_READ(task, group_leader);
	struct task_struct *named = BPF_CORE_READ(task, tgid) == jvm_pid ? task : leader;
	struct pid *pid = BPF_CORE_READ(leader, thread_pid);
	struct upid *id = id_at_level(pid, shared.jvm_level);
	bool visible = BPF_CORE_READ(pid, level) >= shared.jvm_level && (__u64)BPF_CORE_READ(id, ns) == shared.jvm_namespace;

	holder->host_id = holder_id(task);
	holder->pid = visible ? BPF_CORE_READ(id, nr) : 0;
	BPF_CORE_READ_STR_INTO(&holder->name, named, comm);
}

/* The caller holds that CPU's run queue lock. */
__noinline int log_turn(__u32 number, __u64 task, __u64 now)
{
	struct cpu *cpu = cpu_at(number);
	struct turn *turn;

	if (!cpu)
		return 0;
	turn = turn_at(cpu, cpu->last);
	if (turn->until >> TICK_SHIFT == now >> TICK_SHIFT)
		return 0;
	if (turn->holder.host_id != holder_id((void *)task))
		turn = turn_at(cpu, ++cpu->last);
	turn->until = now;
	identify_holder(&turn->holder, (void *)task);
	return 0;
}

/* How much of a turn lay between two times; 0 if it was not the turn of the holder with that id. */
__noinline __u64 turn_length(__u32 number, __u64 index, __u32 id, __u64 from, __u64 to)
{
	struct cpu *cpu = cpu_at(number);
	struct turn *turn;
	__u64 began;

	if (!cpu)
		return 0;
	turn = turn_at(cpu, index);
	began = turn_at(cpu, index - 1)->until;
	return turn->holder.host_id == id ? elapsed(began > from ? began : from, turn->until < to ? turn->until : to) : 0;
}

__noinline __u64 time_held(__u32 number, __u32 id, __u64 from, __u64 to)
{
	struct cpu *cpu = cpu_at(number);
	__u64 total = 0;

	for (__u64 age = 0; cpu && age < TURNS - 1 && turn_at(cpu, cpu->last - age)->until > from; age++)
		total += turn_length(number, cpu->last - age, id, from, to);
	return total;
}

/* Makes a turn's holder the culprit if it ran longer than the one so far. Returns 0 for a turn before the wait. */
__noinline int consider_as_culprit(__u32 key, __u32 number, __u64 age, __u64 from, __u64 to)
{
	struct thread *thread = thread_of(key);
	struct cpu *cpu = cpu_at(number);
	union stall_payload *payload;
	struct turn *turn;
	__u64 held;

	if (!thread || !cpu)
		return 0;
	payload = &thread->pending_stall.payload;
	turn = turn_at(cpu, cpu->last - age);
	if (turn->until <= from)
		return 0;
	if (age && turn->holder.host_id == payload->run_queue.culprit.host_id)
		return 1;
	held = time_held(number, turn->holder.host_id, from, to);
	if (held > payload->run_queue.culprit_time) {
		payload->run_queue.culprit_time = held;
		payload->run_queue.culprit = turn->holder;
	}
	return 1;
}

static __always_inline struct cfs_rq *queue_of(struct task_struct *task)
{
	return bpf_core_field_exists(task->se.cfs_rq) ? task->se.cfs_rq : NULL;
}

static __always_inline bool has_quotas(void)
{
	return bpf_core_field_exists(((struct cfs_rq *)0)->throttle_count);
}

/* The total time for which a group's queue has been throttled, by its own quota or an ancestor's. */
#define throttled_total(read, q)                                                                                  \
	({                                                                                                        \
		__u64 total, since = 0, clock = 0;                                                                \
		bool now = read(q, throttle_count);                                                               \
		struct rq *rq = now ? BPF_CORE_READ(q, rq) : NULL;                                                \
                                                                                                                  \
		if (bpf_core_field_exists(q->throttled_clock_self)) {                                             \
			total = read(q, throttled_clock_self_time);                                               \
			if (now)                                                                                  \
				since = read(q, throttled_clock_self), clock = BPF_CORE_READ(rq, clock);          \
		} else if (bpf_core_field_exists(q->throttled_clock_pelt)) {                                      \
			total = read(q, throttled_clock_pelt_time);                                               \
			if (now)                                                                                  \
				since = read(q, throttled_clock_pelt),                                            \
				clock = BPF_CORE_READ(rq, clock_pelt) - BPF_CORE_READ(rq, lost_idle_time);        \
		} else {                                                                                          \
			total = read(q, throttled_clock_task_time);                                               \
			if (now)                                                                                  \
				since = read(q, throttled_clock_task), clock = BPF_CORE_READ(rq, clock_task);     \
		}                                                                                                 \
		total + (since ? elapsed(since, clock) : 0);                                                      \
	})

/* Far cheaper than BPF_CORE_READ, but only for a pointer whose type the verifier knows. */
#define READ_TYPED(pointer, member) ((pointer)->member)

static __always_inline void count_waiting(struct queueing *wait, bool counted)
{
	struct cpu *cpu = wait->counted == counted ? NULL : cpu_at(wait->cpu);

	wait->counted = counted;
	if (cpu)
		__sync_fetch_and_add(&cpu->waiting, counted ? 1 : -1);
}

static __always_inline void begin_queueing(struct queueing *wait, struct task_struct *task, __u64 now)
{
	struct cfs_rq *queue = queue_of(task);

	count_waiting(wait, false);
	wait->cpu = task->wake_cpu;
	wait->cpu_since = now;
	wait->longest_since = wait->longest_until = 0;
	wait->cfs_rq = (__u64)queue;
	if (has_quotas())
		wait->throttled_before = throttled_total(READ_TYPED, queue);
	count_waiting(wait, true);
}

/* A thread that is woken on an idle CPU runs at once. */
static __always_inline bool may_have_to_wait(struct task_struct *task)
{
	struct cfs_rq *queue = queue_of(task);

	return !bpf_core_field_exists(task->se.cfs_rq) || queue->rq->curr->pid || (has_quotas() && queue->throttle_count);
}

static __always_inline void leave_cpu_queue(struct queueing *wait, __u64 now)
{
	if (elapsed(wait->cpu_since, now) < wait->longest_until - wait->longest_since)
		return;
	wait->longest_cpu = wait->cpu;
	wait->longest_since = wait->cpu_since;
	wait->longest_until = now;
}

static __always_inline void migrate(struct queueing *wait, struct task_struct *task, __u32 to, __u64 now)
{
	if (bpf_core_field_exists(task->se.cfs_rq))
		log_turn(wait->cpu, (__u64)BPF_CORE_READ(task, se.cfs_rq, rq, curr), now);
	leave_cpu_queue(wait, now);
	count_waiting(wait, false);
	wait->cpu = to;
	wait->cpu_since = now;
	count_waiting(wait, true);
}

/* The nearest cgroup whose quota has ever throttled it, or else the nearest that has a quota. */
__noinline __u64 limiting_group(__u64 address)
{
	struct task_group *group = (void *)address, *limited = NULL;

	if (!has_quotas())
		return 0;
	for (int depth = 0; depth < MAX_GROUP_DEPTH && group; depth++, group = BPF_CORE_READ(group, parent)) {
		if (BPF_CORE_READ(group, cfs_bandwidth.quota) == NO_QUOTA)
			continue;
		if (BPF_CORE_READ(group, cfs_bandwidth.nr_throttled))
			return (__u64)group;
		limited = limited ?: group;
	}
	return (__u64)limited;
}

__noinline int describe_group(__u32 key, __u64 group)
{
	struct kernfs_node *node = has_quotas() ? BPF_CORE_READ((struct task_group *)group, css.cgroup, kn) : NULL, *parent;

	if (!node)
		return NO_TEXT;
	for (int depth = 0; depth < MAX_GROUP_DEPTH; depth++, node = parent) {
		parent = bpf_core_field_exists(node->__parent) ? BPF_CORE_READ(node, __parent) : BPF_CORE_READ(node, parent);
		if (!parent)
			return WHOLE_PATH;
		if (append_name(key, (__u64)BPF_CORE_READ(node, name)))
			break;
	}
	return PATH_TAIL;
}

/* For how much of the wait from since to now the thread's cgroup was throttled. */
__noinline __u64 throttled_time(__u32 key, __u64 since, __u64 now)
{
	struct thread *thread = thread_of(key);
	struct cfs_rq *queue;
	__u64 part;

	if (!thread || !has_quotas())
		return 0;
	queue = (void *)thread->queueing.cfs_rq;
	/* An idle CPU's clock stands still, so a throttled wait that is still in progress counts in full. */
	if (key == COPY_KEY && BPF_CORE_READ(queue, throttle_count))
		return now - since;
	part = elapsed(thread->queueing.throttled_before, throttled_total(BPF_CORE_READ, queue));
	return part < now - since ? part : now - since;
}

/* Fills in the payload of the RUN_QUEUE or THROTTLE stall in the thread's record. */
__noinline int describe_queueing(__u32 key, __u64 throttled)
{
	struct thread *thread = thread_of(key);
	struct queueing *wait;
	struct cfs_rq *queue;

	if (!thread)
		return 0;
	wait = &thread->queueing;
	queue = (void *)wait->cfs_rq;
	leave_cpu_queue(wait, thread->pending_stall.header.end_ns);
	if (thread->pending_stall.header.cause == THROTTLE) {
		thread->pending_stall.payload.throttle.throttled_time = throttled;
		if (has_quotas())
			thread->pending_stall.subject.kind =
				describe_group(key, limiting_group((__u64)BPF_CORE_READ(queue, tg)));
		return 0;
	}
	thread->pending_stall.payload.run_queue.cpu = wait->longest_cpu;
	for (__u64 age = 0; age < TURNS - 1; age++)
		if (!consider_as_culprit(key, wait->longest_cpu, age, wait->longest_since, wait->longest_until))
			break;
	return 0;
}
