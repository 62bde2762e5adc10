// SPDX-License-Identifier: (MIT OR GPL-2.0-only)
/*
 * Follows each of the JVM's threads through running, queueing and sleeping, and sends a record for each stall. The
 * scheduler's locks already order the hooks of one thread, so a thread's state needs no lock. See StallPrograms.java.
 */
#include "iterators.h"
#include "reclaim.h"
#include "retransmits.h"

static __always_inline void switch_out(struct task_struct *task, bool preempted, __u64 now)
{
	__u32 state = preempted ? 0 : state_of(task);
	struct thread *thread;
	struct slot *slot;

	if (!find_thread(task->pid, &thread, &slot))
		return;
	copy_name(slot, task);
	if (slot->phase != RUNNING) {
		/* No hook saw the thread get the CPU, so what it was waiting for ended at an unknown time. */
		slot->phase = RUNNING;
		count_waiting(&thread->queueing, false);
		close_pending_stall(thread, slot);
	}
	thread->switches = switches_of(task);
	slot->off_cpu_since_ns = now;
	if (thread->has_pending && !thread->reclaim_start_ns)
		count_gap(thread, slot, now);
	if (state) {
		enter_phase(slot, begin_sleep(thread, slot, task, state, true, now), now);
		return;
	}
	enter_phase(slot, QUEUED, now);
	if (!slot->is_agent_thread) {
		begin_queueing(&thread->queueing, task, now);
		alert(now);
	}
}

/* Stalls do not overlap, so a wait in the run queue that is recorded ends the pending stall. */
static __always_inline void report_queueing(struct thread *thread, struct slot *slot, struct task_struct *task, __u64 now)
{
	__u64 since = slot->phase_start_ns, length = elapsed(since, now), throttled;
	enum stall_cause cause;

	if (length < shared.thresholds[RUN_QUEUE] && length < shared.thresholds[THROTTLE])
		return;
	throttled = throttled_time(task->pid, since, now);
	cause = 2 * throttled > length ? THROTTLE : RUN_QUEUE;
	if (length < threshold_of(cause))
		return;
	close_pending_stall(thread, slot);
	init_stall(&thread->pending_stall, slot, cause, since);
	thread->pending_stall.header.stack_valid_from_ns = slot->off_cpu_since_ns;
	thread->pending_stall.header.end_ns = thread->pending_stall.header.stack_valid_until_ns = now;
	read_stack(&thread->pending_stall, task);
	describe_queueing(task->pid, throttled);
	send(&thread->pending_stall, sizeof(thread->pending_stall));
}

/* The task has yet to run, so its kernel stack is still that of the stall. */
static __always_inline void switch_in(struct task_struct *task, __u64 now)
{
	struct thread *thread;
	struct slot *slot;

	if (!find_thread(task->pid, &thread, &slot))
		return;
	count_waiting(&thread->queueing, false);
	if (thread->switches != switches_of(task) || slot->phase < QUEUED) {
		/* The thread has been on a CPU without a hook seeing it, so its stall has no known end. */
		slot->phase = RUNNING;
		close_pending_stall(thread, slot);
	} else if (!slot->is_agent_thread && !thread->reclaim_start_ns) {
		if (thread->pending_asleep) {
			if (slot->phase != QUEUED)
				end_sleep(thread, slot->phase_start_ns, now);
			thread->pending_asleep = false;
			thread->pending_stall.header.stack_valid_until_ns = now;
			thread->gap_ns = 0;
			if (!thread->pending_described && is_long_enough(&thread->pending_stall))
				describe_sleep(task->pid, thread, task);
			if (!thread->pending_merges)
				close_pending_stall(thread, slot);
		}
		if (slot->phase == QUEUED)
			report_queueing(thread, slot, task, now);
	}
	thread->resumed_ns = now;
	enter_phase(slot, RUNNING, now);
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
	if (cpu->waiting && turn_at(cpu, cpu->last)->until >> TICK_SHIFT != now >> TICK_SHIFT)
		log_turn(number, as_scalar(previous), now);
	if (leaves)
		switch_out(previous, (bool)args[0], now);
	if (arrives)
		switch_in(next, now);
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
	if (thread->pending_asleep)
		end_sleep(thread, slot->phase_start_ns, now);
	enter_phase(slot, QUEUED, now);
	if (!slot->is_agent_thread) {
		begin_queueing(&thread->queueing, task, now);
		if (now >= shared.next_alert_ns && may_have_to_wait(task))
			alert(now);
	}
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
		migrate(&thread->queueing, task, args[1], bpf_ktime_get_ns());
	return 0;
}

SEC("tp_btf/task_newtask")
int bpfjfr_thread_start(__u64 *args)
{
	struct task_struct *task = (void *)args[0];

	if (task->tgid == jvm_pid)
		add_thread(task, IDLE);
	return 0;
}

SEC("tp_btf/sched_process_exit")
int bpfjfr_thread_end(__u64 *args)
{
	struct task_struct *task = (void *)args[0];
	struct thread_end end = { RECORD_THREAD_END };
	struct thread *thread;
	struct slot *slot;
	__u32 tid = task->pid;

	if (task->tgid != jvm_pid || !find_thread(tid, &thread, &slot))
		return 0;
	/* This hook can be preempted. Clearing the slot's index first makes the scheduler's hooks skip the thread. */
	end.index = thread->slot;
	*(volatile __u32 *)&thread->slot = 0;
	count_waiting(&thread->queueing, false);
	close_pending_stall(thread, slot);
	bpf_map_delete_elem(&threads, &tid);
	copy_name(slot, task);
	enter_phase(slot, RUNNING, bpf_ktime_get_ns());
	end.slot = *slot;
	send(&end, sizeof(end));
	free_slot(slot, end.index);
	return 0;
}

/* Notes the thread's latest fault. If it then sleeps at that instruction, outside a system call, it waits for that page. */
static __always_inline int note_fault(__u64 address, __u64 instruction)
{
	__u32 tid = bpf_get_current_pid_tgid();
	struct thread *thread = bpf_map_lookup_elem(&threads, &tid);

	if (thread) {
		thread->fault_address = address;
		thread->fault_instruction = instruction;
	}
	return 0;
}

#if defined(__TARGET_ARCH_x86)

SEC("tp_btf/page_fault_user")
int bpfjfr_page_fault(__u64 *args)
{
	return bpf_get_current_pid_tgid() >> 32 == jvm_pid ? note_fault(args[0], ((saved_registers *)args[1])->ip) : 0;
}

#else

/* arm64 has no tracepoint for faults, but a perf event with a period of one. */
struct fault_sample {
	__u64 regs[31], sp, pc, pstate;
	__u64 period, address;
};

SEC("perf_event")
int bpfjfr_page_fault(struct fault_sample *sample)
{
	return bpf_get_current_pid_tgid() >> 32 == jvm_pid ? note_fault(sample->address, sample->pc) : 0;
}

#endif
