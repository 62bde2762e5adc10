/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Why a runnable thread did not run: a quota, or someone else on its CPU. */
#pragma once

#include "competitors.h"
#include "counting.h"

#define NO_QUOTA (~0ULL)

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

static __always_inline void stop_waiting(struct queueing *wait)
{
	struct cpu *cpu = wait->counted ? cpu_at(wait->cpu) : NULL;

	wait->counted = false;
	if (cpu)
		__sync_fetch_and_add(&cpu->waiting, -1);
}

static __always_inline void wait_on(struct queueing *wait, __u32 number, __u64 now)
{
	struct cpu *cpu = cpu_at(number);

	stop_waiting(wait);
	if (!cpu)
		return;
	if (!cpu->waiting)
		cpu->charged_until = now;
	__sync_fetch_and_add(&cpu->waiting, 1);
	__builtin_memcpy(wait->held_before, cpu->held, sizeof(cpu->held));
	wait->cpu = number;
	wait->cpu_since = now;
	wait->counted = true;
}

/* Brings the totals of the CPU on which the task is queued up to date. */
static __always_inline void charge_current_holder(__u32 number, struct task_struct *task, __u64 now)
{
	struct cpu *cpu = cpu_at(number);

	if (cpu && is_due_for_charge(cpu, now) && bpf_core_field_exists(task->se.cfs_rq))
		charge(number, as_scalar(task->se.cfs_rq->rq->curr), now);
}

static __always_inline void begin_queueing(struct queueing *wait, struct task_struct *task, __u64 now)
{
	struct cfs_rq *queue = queue_of(task);

	wait_on(wait, task->wake_cpu, now);
	wait->longest_time = wait->idle_time = wait->culprit_time = wait->culprit_key = 0;
	wait->cfs_rq = (__u64)queue;
	if (has_quotas())
		wait->throttled_before = throttled_total(READ_TYPED, queue);
}

/* A thread that is woken on an idle CPU runs at once. */
static __always_inline bool may_have_to_wait(struct task_struct *task)
{
	struct cfs_rq *queue = queue_of(task);

	return !bpf_core_field_exists(task->se.cfs_rq) || queue->rq->curr->pid || (has_quotas() && queue->throttle_count);
}

/* Adds the wait on its present CPU to the thread's findings. The totals are those in that entry of cpus. */
__noinline int leave_cpu_queue(thread_ref ref, __u32 entry, __u64 now)
{
	struct thread *thread = thread_of(ref);
	struct queueing *wait;
	__u64 earlier_key, earlier_time;

	if (!thread)
		return 0;
	wait = &thread->queueing;
	if (elapsed(wait->cpu_since, now) >= wait->longest_time) {
		wait->longest_cpu = wait->cpu;
		wait->longest_time = elapsed(wait->cpu_since, now);
	}
	earlier_key = wait->culprit_key;
	earlier_time = wait->culprit_time;
	for (__u64 place = 0; place < COMPETITORS; place++)
		weigh_competitor(ref, entry, place, earlier_key, earlier_time);
	return 0;
}

static __always_inline void migrate(struct thread *thread, struct task_struct *task, __u32 to, __u64 now)
{
	struct queueing *wait = &thread->queueing;

	charge_current_holder(wait->cpu, task, now);
	leave_cpu_queue(ref_to(thread), wait->cpu, now);
	wait_on(wait, to, now);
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

/* For how much of the wait from since to now the thread's cgroup was throttled. */
__noinline __u64 throttled_time(thread_ref ref, __u64 since, __u64 now)
{
	struct thread *thread = thread_of(ref);
	struct cfs_rq *queue;
	__u64 part;

	if (!thread || !has_quotas())
		return 0;
	queue = (void *)thread->queueing.cfs_rq;
	/* An idle CPU's clock stands still, so a throttled wait that is still in progress counts in full. */
	if (thread->key == COPY_KEY && BPF_CORE_READ(queue, throttle_count))
		return now - since;
	part = elapsed(thread->queueing.throttled_before, throttled_total(BPF_CORE_READ, queue));
	return part < now - since ? part : now - since;
}

/* The culprit's cgroup may have been removed since it ran. */
static __always_inline bool still_exists(struct cgroup_ref *cgroup)
{
	struct kernfs_node *node = (void *)cgroup->node;

	return node && BPF_CORE_READ(node, id) == cgroup->id && BPF_CORE_READ(node, count.counter) > 0;
}

/* Fills in the payload of the RUN_QUEUE or THROTTLE stall in the thread's record. */
__noinline int describe_queueing(thread_ref ref, __u64 throttled)
{
	struct thread *thread = thread_of(ref);
	struct task_group *group;
	struct cfs_rq *queue;
	struct queueing *wait;
	struct stall *stall;

	if (!thread)
		return 0;
	wait = &thread->queueing;
	stall = &thread->pending_stall;
	if (stall->header.cause == THROTTLE) {
		stall->payload.throttle.throttled_time = throttled;
		if (!has_quotas())
			return 0;
		queue = (void *)wait->cfs_rq;
		group = (void *)limiting_group((__u64)BPF_CORE_READ(queue, tg));
		stall->subject.kind = describe_cgroup(thread->key, (__u64)BPF_CORE_READ(group, css.cgroup, kn));
		return 0;
	}
	stall->payload.run_queue.cpu = wait->longest_cpu;
	stall->payload.run_queue.cpu_idle_time = wait->idle_time;
	if (wait->culprit_time <= wait->idle_time)
		return 0;
	stall->payload.run_queue.culprit = wait->culprit;
	stall->payload.run_queue.culprit_key = wait->culprit_key;
	stall->payload.run_queue.culprit_time = wait->culprit_time;
	stall->payload.run_queue.several_culprits = wait->several_culprits;
	if (still_exists(&wait->culprit_cgroup))
		stall->subject.kind = describe_cgroup(thread->key, wait->culprit_cgroup.node);
	return 0;
}

/*
 * Fills in the thread's wait as one for a CPU, behind whoever had it for at least half of that. Unless the competitors have been weighed, the
 * wait was too short for them to be sampled, and the task that ran last is taken; 0 if it is unknown.
 */
__hot int describe_cpu_wait(thread_ref ref, bool weighed, __u64 previous, __u64 since, __u64 now)
{
	struct thread *thread = thread_of(ref);
	__u64 length = elapsed(since, now), *name;
	bool was_idle = false;
	struct wait *wait;

	if (!thread)
		return 0;
	wait = &thread->wait;
	__builtin_memset(wait, 0, sizeof(*wait));
	wait->kind = (struct wait_kind){ .cause = WAIT_RUN_QUEUE, .syscall = -1 };
	wait->since_ns = since;
	wait->until_ns = now;
	if (has_quotas() && length >> TICK_SHIFT && 2 * throttled_time(ref, since, now) > length) {
		struct cfs_rq *queue = (void *)thread->queueing.cfs_rq;
		struct task_group *group = (void *)limiting_group((__u64)BPF_CORE_READ(queue, tg));
		struct kernfs_node *node = BPF_CORE_READ(group, css.cgroup, kn);

		wait->kind.cause = WAIT_THROTTLE;
		wait->object = (__u64)node;
		wait->subject_key = BPF_CORE_READ(node, id);
		return 0;
	}
	if (weighed) {
		was_idle = 2 * thread->queueing.idle_time > length;
		if (2 * thread->queueing.culprit_time >= length)
			wait->holder = thread->queueing.culprit;
	} else if (previous) {
		wait->holder.host_pid = READ((struct task_struct *)previous, tgid);
		was_idle = !wait->holder.host_pid;
		if (!was_idle && wait->holder.host_pid != jvm_pid)
			identify_holder(&wait->holder, (void *)previous);
	}
	name = (__u64 *)wait->holder.name;
	if (was_idle)
		wait->kind.detail = IDLE_CPU;
	else if (wait->holder.host_pid == jvm_pid)
		wait->kind.detail = OWN_THREADS;
	else if (wait->holder.is_kernel_thread)
		wait->kind.detail = KERNEL_THREADS;
	else if (wait->holder.host_pid)
		wait->subject_key = mix(mix(0, name[0]), name[1]) | 1;
	return 0;
}
