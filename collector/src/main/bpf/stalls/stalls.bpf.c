// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Follows each of the JVM's threads through running, queueing and sleeping, and sends a record for each stall. The
 * scheduler's locks already order the hooks of one thread, so a thread's state needs no lock. See StallPrograms.java.
 */
#include "clocks.h"
#include "faults.h"
#include "hints.h"
#include "iterators.h"
#include "java_stacks.h"
#include "reclaim.h"
#include "retransmits.h"

/* Stalls do not overlap, so a wait in the run queue that is recorded ends the pending stall. */
static __always_inline void report_queueing(struct thread *thread, struct slot *slot, struct task_struct *task,
					    bool on_time, __u64 now)
{
	__u64 since = slot->phase_start_ns, length = elapsed(since, now), throttled;
	struct stall *stall = &thread->pending_stall;
	enum stall_cause cause;

	if (length < shared.thresholds[RUN_QUEUE] && length < shared.thresholds[THROTTLE])
		return;
	throttled = throttled_time(ref_to(thread), since, now);
	cause = 2 * throttled > length ? THROTTLE : RUN_QUEUE;
	if (length < threshold_of(cause))
		return;
	close_pending_stall(thread, slot);
	init_stall(stall, slot, cause, since);
	stall->header.stack_valid_from_ns = slot->off_cpu_since_ns;
	stall->header.end_ns = stall->header.stack_valid_until_ns = now;
	/* Once the thread has run, the CPU's totals include its own turn, so the culprit stays unknown. */
	if (!on_time)
		thread->queueing.longest_cpu = bpf_get_smp_processor_id();
	describe_queueing(ref_to(thread), throttled);
	if (on_time && omit_early(ref_to(thread)))
		return;
	if (on_time) {
		read_stack(stall, task);
		add_java_stack(ref_to(thread), false, now);
	}
	send_or_omit(ref_to(thread));
}

static __always_inline void report_sleep(struct thread *thread, struct slot *slot, struct task_struct *task, bool on_time,
					 __u64 now)
{
	struct stall *stall = &thread->pending_stall;

	thread->pending_asleep = false;
	stall->header.stack_valid_until_ns = now;
	thread->gap_ns = 0;
	if (!thread->pending_described && is_long_enough(stall)) {
		/* Once the thread has run, it may have closed the file. */
		if (on_time || file_of_descriptor(task, thread->descriptor) == thread->file)
			describe_target(thread, task);
		thread->pending_described = !on_time || thread->pending_merges || !omit_early(ref_to(thread));
		if (on_time && thread->pending_described)
			read_stack(stall, task);
		thread->stack_copied_ns = 0;
	}
	if (on_time && needs_new_java_stack(thread, now))
		add_java_stack(ref_to(thread), false, now);
	if (!thread->pending_merges)
		close_pending_stall(thread, slot);
}

static __always_inline void become_runnable(struct thread *thread, struct slot *slot, struct task_struct *task, __u64 now)
{
	if (thread->wait.is_sleep)
		end_wait(ref_to(thread), now);
	if (thread->pending_asleep)
		end_sleep(thread, slot->phase_start_ns, now);
	enter_phase(slot, QUEUED, now);
	if (!slot->is_agent_thread)
		begin_queueing(&thread->queueing, task, now);
}

/* Counts the sleep, if there was one, and the queueing after it. That must come before their stalls are reported. */
static __always_inline void count_waits(struct thread *thread, struct slot *slot, struct task_struct *task, __u64 previous,
					__u64 now)
{
	__u64 since = slot->phase_start_ns, length = elapsed(since, now);
	bool weighs = previous && (length >> TICK_SHIFT || length >= shared.thresholds[RUN_QUEUE]);
	struct wait *wait = &thread->wait;
	__u32 target;

	if (wait->is_sleep) {
		/* Once the thread has run, it may have closed the file. */
		if (!previous && wait->object && file_of_descriptor(task, wait->descriptor) != wait->object)
			wait->subject_key = 0;
		target = count_wait(ref_to(thread), as_scalar(task));
		if (previous)
			consider_sampling(thread, target, now);
	}
	if (weighs)
		leave_cpu_queue(ref_to(thread), thread->queueing.cpu, now);
	describe_cpu_wait(ref_to(thread), weighs, previous, since, now);
	count_wait(ref_to(thread), 0);
}

/*
 * The thread gets a CPU, from the previous task if that is not 0. It then has yet to run, so its kernel stack is still that
 * of the stall. Otherwise no hook saw it arrive, and the instant is worked out from the kernel's totals.
 */
static __always_inline void arrive(struct thread *thread, struct slot *slot, struct task_struct *task, __u64 previous,
				   __u64 now)
{
	bool on_time = previous;

	if (slot->phase >= ASLEEP) {
		/* No hook saw the wake-up. */
		__u64 queued = on_time ? present_run_delay(task) : run_delay_in_cycle(&thread->cycle, task);

		become_runnable(thread, slot, task, now - smaller(queued, elapsed(slot->phase_start_ns, now)));
	}
	stop_waiting(&thread->queueing);
	if (!slot->is_agent_thread)
		count_waits(thread, slot, task, previous, now);
	if (!slot->is_agent_thread && !thread->reclaim_start_ns) {
		if (thread->pending_asleep)
			report_sleep(thread, slot, task, on_time, now);
		report_queueing(thread, slot, task, on_time, now);
	}
	thread->cycle.queued_ns += elapsed(slot->phase_start_ns, now);
	thread->resumed_ns = now;
	enter_phase(slot, RUNNING, now);
}

/* The thread has both got and left a CPU unseen, so its stall has no known end. Only the totals can be put right. */
static __always_inline void lose_track(struct thread *thread, struct slot *slot)
{
	thread->cycle.missed_hook = true;
	thread->wait.is_sleep = false;
	stop_waiting(&thread->queueing);
	close_pending_stall(thread, slot);
	step_version(&slot->version);
	slot->phase = RUNNING;
	step_version(&slot->version);
}

/* Makes the slot of a running thread say so, whatever the hooks missed. It has left the CPU that often in its cycle. */
static __always_inline void catch_up(struct thread *thread, struct slot *slot, struct task_struct *task, __u64 departures,
				     __u64 now)
{
	if (slot->phase == UNKNOWN)
		restart(thread, slot, task, slot->tid, RUNNING, now);
	else if (switches_of(task) != thread->cycle.switches + departures)
		lose_track(thread, slot);
	else if (slot->phase != RUNNING)
		arrive(thread, slot, task, 0,
		       now - smaller(runtime_in_cycle(slot, task), elapsed(slot->phase_start_ns, now)));
}

static __always_inline void switch_out(struct task_struct *task, bool preempted, __u64 now)
{
	__u32 state = preempted ? 0 : state_of(task);
	struct thread *thread;
	struct slot *slot;

	if (!find_thread(task->pid, &thread, &slot))
		return;
	copy_name(slot, task);
	take_fault(thread);
	catch_up(thread, slot, task, 1, now);
	slot->off_cpu_since_ns = now;
	if (thread->has_pending && !thread->reclaim_start_ns)
		count_gap(thread, slot, now);
	end_cycle(thread, slot, task, state ? begin_sleep(thread, slot, task, state, true, now) : QUEUED, now);
	if (!state && !slot->is_agent_thread) {
		begin_queueing(&thread->queueing, task, now);
		alert(now);
	}
}

static __always_inline void switch_in(struct task_struct *task, struct task_struct *previous, __u64 now)
{
	struct thread *thread;
	struct slot *slot;

	if (!find_thread(task->pid, &thread, &slot))
		return;
	forget_stack_request();
	if (slot->phase == UNKNOWN)
		restart(thread, slot, task, slot->tid, RUNNING, now);
	else if (slot->phase == RUNNING || switches_of(task) != thread->cycle.switches)
		lose_track(thread, slot);
	else
		arrive(thread, slot, task, as_scalar(previous), now);
}

SEC("tp_btf/sched_switch")
int bpfjfr_sched_switch(__u64 *args)
{
	struct task_struct *previous = (void *)args[1], *next = (void *)args[2];
	bool leaves = previous->tgid == jvm_pid, arrives = next->tgid == jvm_pid;
	__u32 number = bpf_get_smp_processor_id();
	struct cpu *cpu = cpu_at(number);
	__u64 now;

	if (!cpu || (!leaves && !arrives && !cpu->waiting))
		return 0;
	now = bpf_ktime_get_ns();
	if (is_due_for_charge(cpu, now))
		charge(number, as_scalar(previous), now);
	if (leaves)
		switch_out(previous, (bool)args[0], now);
	if (arrives)
		switch_in(next, previous, now);
	return 0;
}

static __always_inline int wake(struct task_struct *task)
{
	struct thread *thread;
	struct slot *slot;
	__u64 now;

	/* A thread can also be woken before it has left the CPU. */
	if (task->tgid != jvm_pid || !find_thread(task->pid, &thread, &slot) || slot->phase < ASLEEP)
		return 0;
	now = bpf_ktime_get_ns();
	charge_current_holder(task->wake_cpu, task, now);
	become_runnable(thread, slot, task, now);
	if (shared.alerts && !slot->is_agent_thread && now >= shared.next_alert_ns && may_have_to_wait(task))
		alert(now);
	return 0;
}

SEC("tp_btf/sched_wakeup")
int bpfjfr_sched_wakeup(__u64 *args)
{
	return wake((void *)args[0]);
}

SEC("tp_btf/sched_wakeup_new")
int bpfjfr_sched_wakeup_new(__u64 *args)
{
	return wake((void *)args[0]);
}

SEC("tp_btf/sched_migrate_task")
int bpfjfr_sched_migrate(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread *thread;
	struct slot *slot;

	if (task->tgid == jvm_pid && find_thread(task->pid, &thread, &slot) && thread->queueing.counted)
		migrate(thread, task, args[1], bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/task_newtask")
int bpfjfr_thread_start(__u64 *args)
{
	struct task_struct *task = (void *)args[0];

	if (is_jvm_thread(task))
		add_thread(task, IDLE);
	return 0;
}

/* Sends the thread's totals up to now. */
static __always_inline void send_totals(enum record_kind kind, struct slot *slot, __u32 index, __u64 now)
{
	struct thread_end *end = bpf_ringbuf_reserve(&records, sizeof(*end), 0);

	if (!end) {
		__sync_fetch_and_add(&shared.dropped, 1);
		return;
	}
	end->kind = kind;
	end->index = index;
	end->slot = *slot;
	change_phase(&end->slot, RUNNING, now);
	bpf_probe_read_kernel(&end->row, sizeof(end->row), row_of(index));
	bpf_ringbuf_submit(end, wakeup_flag());
}

/*
 * When the Java thread main ends, its OS thread goes on as DestroyJavaVM. The JVM marks that by giving the thread this
 * name for a moment, so that no summary spans both. See ThreadExits.java.
 */
SEC("tp_btf/task_rename")
int bpfjfr_thread_rename(__u64 *args)
{
	union {
		char text[8];
		__u64 word;
	} marker = { "bpfjfr:" };
	struct task_struct *task = (void *)args[0];
	struct thread *thread;
	struct slot *slot;

	if (task->tgid != jvm_pid || task->pid != (__u32)bpf_get_current_pid_tgid() ||
	    (word_at((void *)args[1]) != marker.word && *(__u64 *)task->comm != marker.word) ||
	    !find_thread(task->pid, &thread, &slot))
		return 0;
	send_totals(RECORD_PERIOD_END, slot, thread->slot, bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/sched_process_exit")
int bpfjfr_thread_end(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread *thread;
	struct slot *slot;
	__u32 tid = task->pid, index;

	if (task->tgid != jvm_pid || !find_thread(tid, &thread, &slot))
		return 0;
	/* This hook can be preempted. Clearing the slot's index first makes the scheduler's hooks skip the thread. */
	index = thread->slot;
	*(volatile __u32 *)&thread->slot = 0;
	copy_name(slot, task);
	catch_up(thread, slot, task, 0, bpf_ktime_get_ns());
	close_pending_stall(thread, slot);
	bpf_map_delete_elem(&threads, &tid);
	/* Until the slot is free, the collector must neither summarise it nor forget what it has summarised. */
	enter_phase(slot, UNKNOWN, bpf_ktime_get_ns());
	send_totals(RECORD_THREAD_END, slot, index, slot->phase_start_ns);
	free_slot(slot, index);
	return 0;
}
