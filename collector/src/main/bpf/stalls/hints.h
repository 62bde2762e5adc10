/* SPDX-License-Identifier: (MIT OR GPL-2.0-only) */
/* Hooks that tell what a sleep is for, or who ends it, where the scheduler's own hooks cannot see that. */
#pragma once

#include "java_stacks.h"
#include "syscalls.h"

#define FUTEX_COMMAND 0x7f
#define FUTEX_WAIT 0
#define FUTEX_WAIT_BITSET 9

#define LONGEST_JIFFY_NS 10000000

#define LCB_F_READ 2
#define LCB_F_WRITE 4
#define LCB_F_MUTEX 32

/*
 * This runs on the waker's CPU, but after a timeout or an interrupt the current task is a bystander. It is the waker only
 * if it is in a futex call on the sleeper's own address.
 */
SEC("tp_btf/sched_waking")
int bpfjfr_sched_waking(__u64 *args)
{
	struct task_struct *task = (void *)args[0], *current;
	saved_registers *own, *theirs;
	struct thread *thread;
	__u32 command;
	__u64 now;

	if (task->tgid != jvm_pid || current_tgid() != jvm_pid)
		return 0;
	current = current_task();
	own = registers_of(current);
	if (!(traits_of(syscall_number(own)) & TRAIT_FUTEX))
		return 0;
	theirs = registers_of(task);
	command = second_argument(own) & FUTEX_COMMAND;
	if (command == FUTEX_WAIT || command == FUTEX_WAIT_BITSET || first_argument(own) != first_argument(theirs))
		return 0;
	thread = thread_by_key(task->pid);
	if (!thread)
		return 0;
	thread->waker = local_id(current);
	/* Only a wait that is as long as a stall is worth a stack. Jiffies can lag, which at worst loses one, but cost no call. */
	if (thread->wait.since_jiffies == (__u32)bpf_jiffies64() && shared.thresholds[BLOCKED] >= LONGEST_JIFFY_NS)
		return 0;
	now = bpf_ktime_get_ns();
	if (elapsed(thread->wait.since_ns, now) >= shared.thresholds[BLOCKED])
		sample_wakeup(ref_to(thread), as_scalar(task), now);
	return 0;
}

/* Since Linux 5.19. Spinning locks, which may be taken in interrupts, and rarer kinds are left out. */
SEC("tp_btf/contention_begin")
int bpfjfr_contention_begin(__u64 *args)
{
	__u32 flags = args[1];
	struct thread *thread;
	struct slot *slot;

	if ((flags != LCB_F_MUTEX && flags != LCB_F_READ && flags != LCB_F_WRITE) || !find_current(&thread, &slot))
		return 0;
	thread->contended_lock = args[0];
	thread->lock_is_mutex = flags == LCB_F_MUTEX;
	return 0;
}

SEC("tp_btf/contention_end")
int bpfjfr_contention_end(__u64 *args)
{
	struct thread *thread;
	struct slot *slot;

	if (find_current(&thread, &slot) && thread->contended_lock == args[0])
		thread->contended_lock = 0;
	return 0;
}

SEC("tp_btf/balance_dirty_pages")
int bpfjfr_dirty_pause(__u64 *args)
{
	struct thread *thread;
	struct slot *slot;

	if (find_current(&thread, &slot))
		thread->dirty_pause_ns = bpf_ktime_get_ns();
	return 0;
}
